import { result, Texts, visitColumns } from "./json_peers.js";

/** Knows each tag and their order. It reads nothing but this file's exact layout. */
export function scanMessages(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const to = visitColumns(Texts);
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes[at++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  const number = (column) => (at++, column.push(varint()));
  const double = (column) => column.push(view.getFloat64((at += 9) - 8, true));
  const text = (column) => (at = column.takeUpTo(bytes, at + 2, at + 2 + bytes[at + 1]));
  const endOfMessage = () => varint() + at;

  while (at < bytes.length) {
    const visitEnd = endOfMessage();
    number(to.id);
    text(to.user);
    text(to.country);
    number(to.returning);
    if (at < visitEnd && bytes[at] === 0x2a) text(to.referrer);
    let events = 0;
    for (; at < visitEnd; events++) {
      at++;
      const eventEnd = endOfMessage();
      number(to.time);
      text(to.kind);
      if (at < eventEnd && bytes[at] === 0x1a) text(to.query);
      let items = 0;
      for (; at < eventEnd; items++) {
        at++;
        const itemEnd = endOfMessage();
        number(to.sku);
        double(to.price);
        number(to.quantity);
        if (at < itemEnd) double(to.discount);
      }
      to.items.push(items);
    }
    to.events.push(events);
  }
  return result(to.byPath);
}
