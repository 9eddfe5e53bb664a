import { checkAttached } from "../../base/bytes.js";
import { fail, inPlace } from "../../base/error.js";
import { checkFieldLimits } from "../../base/limits.js";
import { Prensor } from "../../prensor/prensor.js";
import * as core from "../../runtime/calls.generated.js";
import type { Native } from "../../runtime/native.js";
import { fieldsToCore, type FieldList } from "../../schema/schema.js";
import type { TimeUnit } from "../../schema/time.js";
import { decimalForm } from "../columns/decimal.js";
import { CoreDecoding, finishedBy, type Decoding } from "../columns/decoding.js";
import { withParts } from "../columns/parts.js";
import { select, withDeclared, type FieldSelection } from "../columns/selection.js";
import { Expansion } from "../input/expansion.js";
import { readCoalesced, readingAhead } from "../input/ranges.js";
import type { ParquetFile } from "./file.js";
import { JoinedGroups } from "./joined_groups.js";
import { PageReader } from "./pages.js";
import type { Leaf, ParquetField } from "./schema.js";

type Chunk = ReturnType<ParquetFile["chunkOf"]>;

/** One row group of a read. */
interface Group {
  number: number;
  chunks: Chunk[];
  /** Of the whole read. */
  expansion: Expansion;
}

/** A leaf to read, and all that the core is told of it but its pages. */
interface Wanted {
  name: string;
  leaf: Leaf;
  links: core.Link[];
  form: core.ValueForm | undefined;
}

const NANOSECONDS: Partial<Record<TimeUnit, number>> = { s: 1e9, ms: 1e6, us: 1e3, ns: 1 };

/** An INT96 is decoded straight to its declared unit, since nanoseconds end in 2262. */
function inDeclaredUnits(fields: ParquetField[], selection: FieldSelection): ParquetField[] {
  return fields.map((field) => {
    const wanted = selection.child(field.name)!;
    if (field.children.length > 0)
      return { ...field, children: inDeclaredUnits(field.children, wanted) };
    const { temporal, unit } = wanted.declared ?? {};
    const isInt96 = field.leaf?.element.type === "INT96" && field.field.temporal;
    return isInt96 && temporal === "timestamp"
      ? { ...field, field: { ...field.field, unit } }
      : field;
  });
}

function wantedLeaves(
  fields: ParquetField[],
  selection: FieldSelection,
  above: core.Link[],
): Wanted[] {
  return fields.flatMap((field, i) => {
    const wanted = selection.child(field.name)!;
    // The first leaf below a field gives that field's structure.
    const links = [...(i === 0 ? above : []), ...field.links];
    if (field.children.length > 0) return wantedLeaves(field.children, wanted, links);
    const [name, leaf] = [wanted.toString(), field.leaf!];
    const { dtype, unit = "ns" } = field.field;
    const form = dtype && {
      type: leaf.element.type!,
      fixedWidth: leaf.element.type_length ?? 0,
      sameBits: /^(uint(32|64)|float16)$/.test(dtype) ? dtype : undefined,
      decimal: field.decimal && decimalForm(field.decimal, true, wanted.declared),
      int96Unit: NANOSECONDS[unit] ?? 1,
    };
    return { name, leaf, links, form };
  });
}

/** Reads the same fields from any of a file's row groups. */
export class ParquetReader {
  /** Of the result. */
  readonly fields: FieldList;
  readonly warnings: readonly string[];
  readonly #stored: ParquetField[];
  readonly #leaves: Wanted[];

  /** A reader of some of `whole`'s fields gives its warnings, which say what the schema lacks. */
  constructor(
    private readonly file: ParquetFile,
    selection: FieldSelection,
    whole?: ParquetReader,
  ) {
    const warnings: string[] = [];
    this.#stored = inDeclaredUnits(select(file.fields, selection, warnings), selection);
    this.warnings = whole?.warnings ?? warnings;
    checkFieldLimits(this.#stored);
    this.#leaves = wantedLeaves(this.#stored, selection, []);
    this.fields = withDeclared(this.#stored, selection);
  }

  /** For bytes in memory. */
  readNow(numbers = this.#filled()): Prensor {
    const groups = this.#locate(numbers);
    const joined = this.#joining(groups);
    try {
      for (const group of groups)
        joined.add(this.#decode(group, this.file.source.readNow!(group.chunks)));
      return joined.finish(this.fields, this.warnings);
    } finally {
      joined.dispose();
    }
  }

  /** Fetches each row group while the one before it is decoded. */
  async read(numbers = this.#filled(), signal?: AbortSignal): Promise<Prensor> {
    signal?.throwIfAborted();
    if (this.file.source.readNow) return this.readNow(numbers);
    const groups = this.#locate(numbers);
    const fetch = (i: number) => this.#fetch(groups[i]!, signal);
    const joined = this.#joining(groups);
    try {
      let done = 0;
      for await (const bytes of readingAhead(groups.length, fetch, signal)) {
        joined.add(this.#decode(groups[done++]!, bytes));
      }
      return joined.finish(this.fields, this.warnings);
    } finally {
      joined.dispose();
    }
  }

  /** Fetches one row group, and leaves the rest to the background. */
  async startDecoding(number: number, signal: AbortSignal): Promise<Decoding> {
    const [group] = this.#locate([number]) as [Group];
    const bytes = this.file.source.readNow?.(group.chunks) ?? (await this.#fetch(group, signal));
    const native = this.#toCore(group, bytes, (...given) =>
      core.startRowGroupDecoding(...given, group.expansion.room),
    );
    const decoding = new CoreDecoding(native, (records) =>
      Prensor.adopt({ native: records, warnings: [] }),
    );
    return finishedBy(decoding, (finish) =>
      withParts((parts) => {
        parts.adopt(inPlace(`row group ${number}`, finish));
        return parts.concat(this.fields);
      }),
    );
  }

  #fetch({ chunks }: Group, signal: AbortSignal | undefined): Promise<Uint8Array[]> {
    return readCoalesced(this.file.source, chunks, 0, signal);
  }

  #filled(): number[] {
    return this.file.rowCounts.flatMap((count, group) => (count > 0 ? group : []));
  }

  /** Counts what the footer alone shows: each chunk's bytes, and a byte for each of its levels. */
  #locate(numbers: readonly number[]): Group[] {
    const expansion = new Expansion(this.file.source.size);
    return numbers.map((number) => {
      const chunks = this.#leaves.map(({ name, leaf }) =>
        inPlace(`row group ${number}: column ${name}`, () => {
          const chunk = this.file.chunkOf(number, leaf);
          const entryCount = Number(chunk.column.num_values);
          if (!(entryCount >= 0)) fail("DATA_LOSS", `the footer gives it ${entryCount} values`);
          expansion.add(chunk.end - chunk.start + entryCount);
          return chunk;
        }),
      );
      return { number, chunks, expansion };
    });
  }

  #joining(groups: readonly Group[]): JoinedGroups {
    const sizesOf = ({ number, chunks }: Group) => ({
      rows: this.file.rowCounts[number]!,
      bytes: chunks
        .filter((_, i) => this.#leaves[i]!.form)
        .map(({ column }) => Number(column.total_uncompressed_size)),
    });
    return new JoinedGroups(groups.map(sizesOf));
  }

  #decode(group: Group, bytes: Uint8Array[]): Native<"Prensor"> {
    return this.#toCore(group, bytes, (...given) =>
      group.expansion.inCore((room) => core.decodeRowGroup(...given, room)),
    );
  }

  #toCore<T>(
    { number, chunks, expansion }: Group,
    bytes: Uint8Array[],
    send: (rowCount: number, schema: core.FieldSchema[], columns: core.Chunk[]) => T,
  ): T {
    for (const chunk of bytes) checkAttached(chunk, "the source");
    return inPlace(`row group ${number}`, () => {
      const columns = this.#leaves.map(({ name, leaf, links, form }, i) => {
        const { column, start } = chunks[i]!;
        const reader = new PageReader(this.file.library, column, leaf.level, expansion);
        const pages = inPlace(`column ${name}`, () => reader.read(bytes[i]!, start));
        return { name, leaf: leaf.level, links, form, pages };
      });
      return send(this.file.rowCounts[number]!, fieldsToCore(this.#stored), columns);
    });
  }
}
