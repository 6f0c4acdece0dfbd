import { fromBinary, type DescMessage, type Message, type Registry } from "@bufbuild/protobuf";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { firstDifference } from "./difference.js";
import { roundState, type Entity, type Holdings, type Step } from "./step.js";

/** The file that `tactustest.WriteVectors` writes. */
interface Vectors {
  version: number;
  input: string;
  tables: Record<string, string>;
  trials: { period: number; start: Written[]; steps: { input: string; after: Written[] }[] }[];
}

interface Written {
  table: string;
  id: number;
  mine: boolean;
  state: string;
}

/**
 * Checks a game's step against the text of a file from `tactustest.WriteVectors`, and returns how many inputs that held.
 * It throws at the first difference, and names the trial, the input and the field. The registry must have the file's types.
 */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the file says which input it is
export function checkVectors<Input extends Message>(text: string, registry: Registry, step: (step: Step, input: Input) => void): number {
  const { input: inputType, tables, trials } = parse(text);
  const schemaOf = (type: string | undefined): DescMessage => {
    const schema = registry.getMessage(type ?? "");
    if (!schema) throw new Error(`The vectors hold ${type ?? "a table without a type"}, which is not in the registry`);
    return schema;
  };
  const read = ({ table: name, id, mine, state }: Written): Entity => {
    const schema = schemaOf(tables[name]);
    return { table: { name, schema }, id, mine, message: fromBinary(schema, base64Decode(state)) };
  };
  for (const [t, { period, start, steps }] of trials.entries()) {
    let lastId = start.length;
    const holdings: Holdings = {
      state: start.map(read),
      nextId: () => ++lastId,
      use({ name, schema }) {
        const type = Object.hasOwn(tables, name) ? tables[name] : schema.typeName;
        if (type !== schema.typeName) throw new Error(`The step uses table "${name}" with ${schema.typeName}, and the vectors with ${type}`);
      },
    };
    for (const [i, { input, after }] of steps.entries()) {
      step({ seconds: period / 1e9, replay: false, holdings }, fromBinary(schemaOf(inputType), base64Decode(input)) as Input);
      roundState(holdings.state);
      const difference = differenceOf(holdings.state, after.map(read));
      if (difference) throw new Error(`Trial ${t + 1}, input ${i + 1}: ${difference}`);
    }
  }
  return trials.reduce((sum, { steps }) => sum + steps.length, 0);
}

function parse(text: string): Vectors {
  let file: Partial<Vectors> | null;
  try {
    file = JSON.parse(text.trim()) as Partial<Vectors> | null;
  } catch (cause) {
    throw new Error("The vectors are not JSON: pass the text of the file that tactustest.WriteVectors wrote", { cause });
  }
  if (file?.version !== 1) throw new Error(`The vectors have version ${file?.version ?? "none"}, and this client reads version 1`);
  const { trials } = file;
  if (!file.tables || !Array.isArray(trials) || trials.length === 0 || !trials.every(({ start, steps }) => Array.isArray(start) && Array.isArray(steps))) {
    throw new Error("The vectors lack their tables or trials: write them again with tactustest.WriteVectors");
  }
  return file as Vectors;
}

function differenceOf(got: readonly Entity[], wanted: readonly Entity[]): string | undefined {
  const name = ({ table, id }: Entity) => `table "${table.name}", entity ${id}`;
  const unmatched = new Map(got.map((entity) => [name(entity), entity]));
  for (const want of wanted) {
    const entity = unmatched.get(name(want));
    if (!entity) return `${name(want)}: the vectors have it, and the step does not`;
    const found = firstDifference(want.table.schema, entity.message, want.message);
    if (found) return `${name(want)}, field ${found[0]}: the step gives ${found[1]}, and the vectors have ${found[2]}`;
    unmatched.delete(name(want));
  }
  const [extra] = unmatched.keys();
  return extra && `${extra}: the step has it, and the vectors do not`;
}
