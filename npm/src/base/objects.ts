// JS values are recognised by their form, since those from another realm fail `instanceof`.

/** "Float32Array", "Map", "Blob" and so on. */
export function tagOf(value: unknown): string {
  if (ArrayBuffer.isView(value)) return (value as Uint8Array)[Symbol.toStringTag]; // 10× as fast
  return Object.prototype.toString.call(value).slice(8, -1);
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as { then?: unknown } | null | undefined)?.then === "function";
}

export function isArray(value: unknown): value is readonly unknown[] {
  return Array.isArray(value);
}

export function isTypedArray(
  value: unknown,
): value is ArrayBufferView & ArrayLike<number | bigint> {
  return ArrayBuffer.isView(value) && "length" in value;
}

export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && tagOf(value) === "Uint8Array";
}

/** Assigning to `__proto__` would change the prototype, so that key is defined instead. */
export function setField<T>(target: Record<string, T>, key: string, value: T): void {
  if (key === "__proto__") {
    Object.defineProperty(target, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  } else {
    target[key] = value;
  }
}

/** A short description of any value, for messages. */
export function describe(value: unknown): string {
  if (typeof value === "string") {
    return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  }
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (isArray(value)) return `an array of ${value.length}`;
  if (isPlainObject(value)) return "an object";
  return `an instance of ${(value.constructor as { name?: string } | undefined)?.name ?? tagOf(value)}`;
}

/** The key of the method that Node's `console.log` calls. */
export const INSPECT: unique symbol = Symbol.for("nodejs.util.inspect.custom");
