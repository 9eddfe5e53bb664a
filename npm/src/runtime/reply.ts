import { decodeText, unpackTexts } from "../base/text.js";
import { allocate, DTYPES, type DType, type NumericData } from "../tensor/dtype.js";
import { sizeOf } from "../tensor/shape.js";
import { Tensor } from "../tensor/tensor.js";
import { copyAcross } from "./copy.js";
import { heap, heapAs } from "./core.js";

/** Up to this many elements, allocating is not expected to fail, and one `slice` is faster. */
const MOST_SLICED = 1024;

/** A tensor that still lies in the heap. It lasts until its call ends. */
export class HeapTensor {
  readonly dtype: DType;

  constructor(
    readonly shape: number[],
    private readonly dtypeIndex: number,
    private readonly offsetsAddress: number,
    /** The address and the length in bytes of each. */
    private readonly stretches: number[],
  ) {
    this.dtype = DTYPES[dtypeIndex]!;
  }

  /** Copies it out: to new memory, or to the start of `out`, which has its dtype and the room. */
  copy(out?: Tensor): Tensor {
    const { dtype, shape, stretches } = this;
    const size = sizeOf(shape);
    if (dtype === "string" || dtype === "bytes") {
      const offsets = new Uint32Array(heap(), this.offsetsAddress, size + 1);
      const bytes = new Uint8Array(heap(), stretches[0], offsets[size]);
      return new Tensor(dtype, shape, unpackTexts({ bytes, offsets }, dtype));
    }
    const source = heapAs(this.dtypeIndex);
    const width = source.BYTES_PER_ELEMENT;
    if (!out && size <= MOST_SLICED && stretches.length === 2) {
      const start = stretches[0]! / width;
      return new Tensor(dtype, shape, source.slice(start, start + size));
    }
    const data = out ? (out.data as NumericData).subarray(0, size) : allocate(dtype, size);
    for (let i = 0, done = 0; i < stretches.length; i += 2) {
      const [start, count] = [stretches[i]! / width, stretches[i + 1]! / width];
      copyAcross(data, source.subarray(start, start + count), done);
      done += count;
    }
    return new Tensor(dtype, shape, data);
  }
}

/** Reads the results of one call, in the form that bindings/message.h describes. */
export class Reply {
  readonly #heap: Uint32Array;
  #next: number;

  constructor(heapWords: Uint32Array, address: number) {
    this.#heap = heapWords;
    this.#next = address >>> 2;
  }

  word(): number {
    return this.#heap[this.#next++]!;
  }

  #words(count: number): number[] {
    const words = new Array<number>(count); // a first `push` would make room for 17
    for (let i = 0; i < count; i++) words[i] = this.word();
    return words;
  }

  flag(): boolean {
    return this.word() !== 0;
  }

  uint64(): bigint {
    return BigInt(this.word()) | (BigInt(this.word()) << 32n);
  }

  dtype(): DType {
    return DTYPES[this.word()]!;
  }

  string(): string {
    const length = this.word();
    const address = 4 * this.#next;
    this.#next += Math.ceil(length / 4);
    return decodeText(new Uint8Array(this.#heap.buffer, address, length).slice());
  }

  heapTensor(): HeapTensor {
    const shape = this.#words(this.word());
    return new HeapTensor(shape, this.word(), this.word(), this.#words(2 * this.word()));
  }

  tensor<D extends DType = DType>(): Tensor<D> {
    return this.heapTensor().copy() as Tensor<D>;
  }

  /** `out` has a tensor to fill for some of them. */
  tensors(out: readonly (Tensor | undefined)[] = []): Tensor[] {
    return this.list(() => this.heapTensor()).map((tensor, i) => tensor.copy(out[i]));
  }

  optional<T>(read: () => T): T | undefined {
    return this.flag() ? read() : undefined;
  }

  list<T>(read: () => T): T[] {
    const items: T[] = [];
    for (let left = this.word(); left > 0; left--) items.push(read());
    return items;
  }
}
