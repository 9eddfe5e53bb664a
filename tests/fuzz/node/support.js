// What the targets that run in Node share.
import { memoryStats, TensorNestError } from "tensornest";
import { TRAP } from "../../support/traps.js";

/** Parts an input's pieces, as in targets/fuzz.h. */
export const SEPARATOR = "|~|";

export const piecesOf = (input) =>
  input
    .toString("latin1")
    .split(SEPARATOR)
    .map((piece) => Buffer.from(piece, "latin1"));

/** The messages of the calls that refused the current input. */
export const refusals = [];

/** Nothing, if the input is refused. */
export async function attempt(read) {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof TensorNestError) || TRAP.test(error.message)) throw error;
    refusals.push(error.message);
  }
}

export async function using(container, use) {
  try {
    return container && (await use(container));
  } finally {
    container?.dispose();
  }
}

/** A few bytes can truly hold billions of nulls. */
export async function smallRecordsOf(records) {
  if (records.size > 1000 || memoryStats().usedBytes > 2 ** 22) return undefined;
  return attempt(() => records.toRecords());
}
