// Package loadtest plays a game with many bots, and reports what they got.
//
// A bot is a function. It calls [Bot.Connect], declares its tables and handlers on the
// client, calls [Bot.Join], and then [Bot.Play]. [Start] runs it many times over,
// [Test.Measure] picks the time that counts, and [Test.Stop] returns the [Report],
// which prints as a table and marshals as JSON.
//
// A bot's function has a goroutine of its own and may block. Its frames share a clock
// with those of the other bots, which costs far less than a ticker for each. A bot's
// error or panic is counted, and ends only that bot. Memory does not grow with time.
package loadtest
