import { inPlace } from "../../base/error.js";
import { readCoalesced } from "../../files/ranges.js";
import type { Prensor } from "../../prensor/prensor.js";
import { writeFields, type FieldList } from "../../prensor/schema.js";
import { runCore } from "../../runtime/call.js";
import { Request } from "../../runtime/request.js";
import { dtypeIndex } from "../../tensor/dtype.js";
import { writeDecimal } from "../decimal.js";
import { Parts, withParts } from "../parts.js";
import { select, withDeclared, type Selection } from "../selection.js";
import type { ParquetFile } from "./file.js";
import { PageReader } from "./pages.js";
import { PHYSICAL_DTYPES, type Leaf, type Link, type ParquetField } from "./schema.js";

type Chunk = ReturnType<ParquetFile["chunkOf"]>;

/** A leaf to read, and all that the core is told of it but its pages. */
interface Wanted {
  name: string;
  leaf: Leaf;
  request: Request;
}

function wantedLeaves(fields: ParquetField[], selection: Selection, above: Link[]): Wanted[] {
  return fields.flatMap((field, i) => {
    const wanted = selection.child(field.name)!;
    // The first leaf below a field gives that field's structure.
    const links = [...(i === 0 ? above : []), ...field.links];
    if (field.children.length > 0) return wantedLeaves(field.children, wanted, links);
    const [name, leaf] = [wanted.toString(), field.leaf!];
    const { type, type_length: width = 0 } = leaf.element;
    const request = new Request().string(name).word(leaf.level[0]).word(leaf.level[1]);
    request.list(links, (link) => link.flat().forEach((level) => request.word(level)));
    request.optional(field.field.dtype, (dtype) =>
      request
        .word(Object.keys(PHYSICAL_DTYPES).indexOf(type!))
        .word(width)
        .optional(/^(uint(32|64)|float16)$/.exec(dtype), () => request.word(dtypeIndex(dtype)))
        .optional(field.decimal, (decimal) =>
          writeDecimal(request, decimal, true, wanted.declared),
        ),
    );
    return { name, leaf, request };
  });
}

/** Reads the same fields from any of a file's row groups. */
export class ParquetReader {
  /** Of the result. */
  readonly fields: FieldList;
  readonly warnings: string[] = [];
  readonly #stored: ParquetField[];
  readonly #leaves: Wanted[];

  constructor(
    private readonly file: ParquetFile,
    selection: Selection,
  ) {
    this.#stored = select(file.fields, selection, this.warnings);
    this.#leaves = wantedLeaves(this.#stored, selection, []);
    this.fields = withDeclared(this.#stored, selection);
  }

  /** For bytes in memory. */
  readNow(): Prensor {
    return withParts((parts) => {
      for (const group of this.#filled()) {
        const chunks = this.#chunks(group);
        this.#decode(parts, group, chunks, this.file.source.readNow!(chunks));
      }
      return parts.join(this.fields, this.warnings);
    });
  }

  /** Fetches each row group while the one before it is decoded. */
  async read(groups = this.#filled(), signal?: AbortSignal): Promise<Prensor> {
    const fetch = async (group: number) => {
      const chunks = this.#chunks(group);
      return { chunks, bytes: await readCoalesced(this.file.source, chunks, 0, signal) };
    };
    const parts = new Parts();
    try {
      let next: ReturnType<typeof fetch> | undefined;
      for (const [i, group] of groups.entries()) {
        const { chunks, bytes } = await (next ?? fetch(group));
        signal?.throwIfAborted();
        next = i + 1 < groups.length ? fetch(groups[i + 1]!) : undefined;
        next?.catch(() => undefined); // it is awaited, unless this group fails first
        this.#decode(parts, group, chunks, bytes);
      }
      return parts.join(this.fields, this.warnings);
    } finally {
      parts.dispose();
    }
  }

  #filled(): number[] {
    return this.file.rowCounts.flatMap((count, group) => (count > 0 ? group : []));
  }

  #chunks(group: number) {
    return this.#leaves.map(({ name, leaf }) =>
      inPlace(`row group ${group}: column ${name}`, () => this.file.chunkOf(group, leaf)),
    );
  }

  #decode(parts: Parts, group: number, chunks: Chunk[], bytes: Uint8Array[]): void {
    inPlace(`row group ${group}`, () => {
      const request = writeFields(new Request(), this.#stored);
      request.list(this.#leaves, (wanted, i) => {
        const { column, start } = chunks[i]!;
        const pages = new PageReader(this.file.library, column, wanted.leaf.level);
        inPlace(`column ${wanted.name}`, () =>
          pages.write(request.append(wanted.request), bytes[i]!, start),
        );
      });
      parts.add(runCore(request, (core) => core.readRowGroup(this.file.rowCounts[group]!)));
    });
  }
}
