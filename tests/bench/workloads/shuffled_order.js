/** The hand-written epochs' shuffle: Fisher-Yates, from the inside out. */
export function shuffledOrder(count, random) {
  const order = new Uint32Array(count);
  for (let i = 0; i < count; i++) {
    const j = random.int(0, i);
    order[i] = order[j];
    order[j] = i;
  }
  return order;
}
