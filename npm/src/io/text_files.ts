// JSON and CSV. One reader takes all the files, since it infers each field's type from all values.
import { readCsvInputs } from "../formats/csv/read.js";
import { JsonReader } from "../formats/json/read.js";
import { Prensor } from "../prensor/prensor.js";
import { stepsWhere } from "../schema/need.js";
import type { Job } from "./job.js";

/** Of text, as it is stored. */
const BLOCK_BYTES = 4 << 20;
const MOST_BLOCK_RECORDS = 1 << 16;

/** Reports how far a reader has come, and hands its records on whenever they make a block. */
function watcher({ pass, onBlock }: Job): (count: number, take: () => Prensor) => Promise<void> {
  let taken = { count: 0, bytes: 0 };
  return async (count, take) => {
    pass.report(count);
    const isEnough =
      pass.bytes - taken.bytes >= BLOCK_BYTES || count - taken.count >= MOST_BLOCK_RECORDS;
    if (!onBlock || count === taken.count || !isEnough) return;
    taken = { count, bytes: pass.bytes };
    await onBlock(take());
  };
}

export async function readJsonFiles(job: Job): Promise<Prensor> {
  const { pass, options, needs, fieldsOnly } = job;
  // A later key of the document may replace the records at `root`.
  const watch = watcher(options.root === undefined ? job : { pass, options });
  const reader = new JsonReader(
    {
      ...options,
      mixed: options.mixed ?? "string",
      ...(needs && { paths: stepsWhere(needs, true) }),
    },
    { fieldsOnly, keepsNullFields: true, outlines: needs && stepsWhere(needs, false) },
  );
  const take = () => Prensor.adopt(reader.takeRecords());
  try {
    if (pass.limit !== undefined) reader.stopAfter(pass.limit);
    for await (const file of pass.files()) {
      if (file.name !== undefined) reader.nameInput(file.name);
      for await (const chunk of file.chunks()) {
        reader.write(chunk, "each chunk");
        await watch(reader.records, take);
        if (pass.isFull) break;
      }
      await watch(reader.endInput(), take);
    }
    return Prensor.adopt(reader.finish());
  } finally {
    reader.dispose();
  }
}

export function readCsvFiles(job: Job): Promise<Prensor> {
  const { pass, options, needs, fieldsOnly } = job;
  const watch = watcher(job);
  async function* inputs() {
    for await (const file of pass.files()) yield { name: file.name, chunks: file.chunks() };
  }
  // A column is read whole, even if its cells are JSON.
  const isAll = needs?.some(({ steps, isWhole }) => isWhole && steps.length === 0);
  const columns = new Set(needs?.flatMap(({ steps }) => steps.slice(0, 1)));
  const paths = needs && !isAll ? { paths: [...columns].map((name) => [name]) } : {};
  return readCsvInputs(
    inputs(),
    { ...options, ...paths },
    {
      limit: pass.limit,
      fieldsOnly,
      afterInput: (reader) => watch(reader.records, () => reader.takeRecords()),
    },
  );
}
