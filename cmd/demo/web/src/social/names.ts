/**
 * Returns a key that is the same for every way to type a name: in any letter case, spacing or normal form.
 * It follows realm.Name on the server. JavaScript cannot fold case, but going through upper case has the same effect.
 */
export function nameKey(name: string): string {
  const visible = name.replace(/[\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]/gu, "").normalize("NFKC");
  return tidyName(visible.toLowerCase().toUpperCase().normalize("NFKC"));
}

export function sameName(a: string, b: string): boolean {
  return nameKey(a) === nameKey(b);
}

export function tidyName(typed: string): string {
  return typed.trim().replace(/\s+/g, " ");
}

/** Wraps a name for a sentence of plain text, so that a right-to-left one does not reorder the words around it. */
export function isolate(name: string): string {
  return `\u2068${name}\u2069`;
}
