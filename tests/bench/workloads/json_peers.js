// JSON Lines to columns in plain JavaScript. Each peer is told the schema, and none records where
// its optional values belong, so all do less than tensornest does.
import { allocateBytes, decodeText } from "#host";

class Numbers {
  data = new Float64Array(1024);
  length = 0;

  push(value) {
    if (this.length === this.data.length) {
      const grown = new Float64Array(2 * this.length);
      grown.set(this.data);
      this.data = grown;
    }
    this.data[this.length++] = value;
  }

  toArray() {
    return this.data.subarray(0, this.length);
  }
}

class Strings {
  items = [];

  push(value) {
    this.items.push(value);
  }

  toArray() {
    return this.items;
  }
}

/** Strings as bytes and ends, which spares the scanner from making JS strings. */
export class Texts {
  bytes = allocateBytes(1 << 16);
  length = 0;
  ends = new Numbers();

  grow() {
    const larger = allocateBytes(2 * this.bytes.length);
    larger.set(this.bytes);
    this.bytes = larger;
  }

  /** Copies up to the next quote, and returns the place after it. */
  take(source, at) {
    if (this.length + 1024 > this.bytes.length) this.grow();
    let { length } = this;
    for (const { bytes } = this; source[at] !== 34;) bytes[length++] = source[at++];
    this.ends.push((this.length = length));
    return at + 1;
  }

  takeUpTo(source, at, end) {
    if (this.length + 1024 > this.bytes.length) this.grow();
    let { length } = this;
    for (const { bytes } = this; at < end;) bytes[length++] = source[at++];
    this.ends.push((this.length = length));
    return end;
  }

  toArray() {
    const ends = this.ends.toArray();
    return Array.from(ends, (end, i) => decodeText(this.bytes, ends[i - 1] ?? 0, end));
  }
}

export const result = (columns) => ({
  toArrays: () =>
    Object.fromEntries(Object.entries(columns).map(([path, column]) => [path, column.toArray()])),
});

/** Decodes a megabyte at a time, which is faster than all at once or line by line. */
export function forEachRecord(bytes, visit) {
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(10, Math.min(start + (1 << 20), bytes.length - 1));
    for (const line of decodeText(bytes, start, end).split("\n")) visit(JSON.parse(line));
    start = end + 1;
  }
}

/** For records of scalars and lists of numbers, all with the first one's fields. */
export function parseAndLoop(bytes) {
  const columns = {};
  let fields;
  forEachRecord(bytes, (record) => {
    fields ??= Object.entries(record).map(([name, value]) => ({
      name,
      values: (columns[name] = typeof value === "string" ? new Strings() : new Numbers()),
      lengths: Array.isArray(value) ? (columns[`${name}[]`] = new Numbers()) : undefined,
    }));
    let i = 0;
    for (const name in record) {
      const { values, lengths } = fields[i++];
      const value = record[name];
      if (lengths) {
        lengths.push(value.length);
        for (let j = 0; j < value.length; j++) values.push(value[j]);
      } else {
        values.push(value);
      }
    }
  });
  return result(columns);
}

export function visitColumns(Text) {
  const byPath = {};
  const add = (path, Column = Numbers) => (byPath[path] = new Column());
  return {
    byPath,
    ...{ id: add("id"), user: add("user", Text), country: add("country", Text) },
    ...{ returning: add("returning"), referrer: add("referrer", Text), events: add("events[]") },
    ...{ time: add("events.time"), kind: add("events.kind", Text) },
    ...{ query: add("events.query", Text), items: add("events.items[]") },
    ...{ sku: add("events.items.sku"), price: add("events.items.price") },
    ...{ quantity: add("events.items.quantity"), discount: add("events.items.discount") },
  };
}

export const parseVisitsAndLoop = (bytes) =>
  loopOverVisits(
    (visit) => forEachRecord(bytes, visit),
    (number) => number,
  );

/** `toNumber` takes what the decoder gives for an int64. */
export function loopOverVisits(forEach, toNumber) {
  const to = visitColumns(Strings);
  forEach((visit) => {
    to.id.push(toNumber(visit.id));
    to.user.push(visit.user);
    to.country.push(visit.country);
    to.returning.push(visit.returning ? 1 : 0);
    if (typeof visit.referrer === "string") to.referrer.push(visit.referrer);
    to.events.push(visit.events.length);
    for (const event of visit.events) {
      to.time.push(toNumber(event.time));
      to.kind.push(event.kind);
      if (typeof event.query === "string") to.query.push(event.query);
      to.items.push(event.items.length);
      for (const item of event.items) {
        to.sku.push(toNumber(item.sku));
        to.price.push(item.price);
        to.quantity.push(toNumber(item.quantity));
        if (typeof item.discount === "number") to.discount.push(item.discount);
      }
    }
  });
  return result(to.byPath);
}

function scanNumber(bytes, at, column) {
  let value = 0;
  let scale = 1;
  for (let digit; (digit = bytes[at] - 48) >>> 0 < 10; at++) value = value * 10 + digit;
  if (bytes[at] === 46) {
    for (let digit; (digit = bytes[++at] - 48) >>> 0 < 10; scale *= 10) value = value * 10 + digit;
  }
  column.push(value / scale);
  return at;
}

/** Jumps over each key by its known length. It reads nothing but this file's exact layout. */
export function scanVisits(bytes) {
  const [COMMA, OPEN_BRACE, LETTER_Q, LETTER_R, LETTER_T] = new TextEncoder().encode(",{qrt");
  const to = visitColumns(Texts);
  for (let at = 0; at < bytes.length; at += "]}\n".length) {
    at = scanNumber(bytes, at + '{"id":'.length, to.id);
    at = to.user.take(bytes, at + ',"user":"'.length);
    at = to.country.take(bytes, at + ',"country":"'.length) + ',"returning":'.length;
    to.returning.push(bytes[at] === LETTER_T ? 1 : 0);
    at += bytes[at] === LETTER_T ? 4 : 5;
    if (bytes[at + 2] === LETTER_R) at = to.referrer.take(bytes, at + ',"referrer":"'.length);
    let events = 0;
    for (at += ',"events":['.length; bytes[at] === OPEN_BRACE; events++) {
      at = scanNumber(bytes, at + '{"time":'.length, to.time);
      at = to.kind.take(bytes, at + ',"kind":"'.length);
      if (bytes[at + 2] === LETTER_Q) at = to.query.take(bytes, at + ',"query":"'.length);
      let items = 0;
      for (at += ',"items":['.length; bytes[at] === OPEN_BRACE; items++) {
        at = scanNumber(bytes, at + '{"sku":'.length, to.sku);
        at = scanNumber(bytes, at + ',"price":'.length, to.price);
        at = scanNumber(bytes, at + ',"quantity":'.length, to.quantity);
        if (bytes[at] === COMMA) at = scanNumber(bytes, at + ',"discount":'.length, to.discount);
        at += bytes[at + 1] === COMMA ? 2 : 1;
      }
      to.items.push(items);
      at += bytes[at + 2] === COMMA ? 3 : 2;
    }
    to.events.push(events);
  }
  return result(to.byPath);
}
