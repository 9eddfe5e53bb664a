// The rows of the README's chart, and of --quick.
export const HEADLINES = [
  ["JSON, nested visits", "JSON.parse + loop", "Nested JSON to columns"],
  ["CSV, a million rows", "uDSV, to typed columns", "CSV to columns"],
  ["Tokenizing English, byte-level BPE", "gpt-tokenizer", "Tokenizing English"],
  ["Features", "hand-written", "Times and rolling means"],
  ["Lookup, scalar", "Map", "Looking up 64-bit ids"],
  ["Query", "objects, fused loop", "Filter, promote and pad"],
  ["Padded epoch", "hand-written", "Shuffled, padded batches"],
  ["Serving", "plain JavaScript", "Serving a JSON request"],
].map(([workload, peer, title]) => ({ workload, peer, title }));
