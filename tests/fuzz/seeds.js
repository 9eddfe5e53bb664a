// The inputs that each target starts from.
import fs from "node:fs";
import { deflateSync, gzipSync } from "node:zlib";
import { BinaryWriter } from "@bufbuild/protobuf/wire";
import * as flechette from "@uwdata/flechette";
import { ChainingStateManager, LookupTable, tensor, zeros } from "tensornest";
import { writeNpy, writeNpz } from "tensornest/npy";
import { readSafetensors, writeSafetensors } from "tensornest/safetensors";
import { writeRecords } from "tensornest/tfrecord";
import { ColumnReader } from "../../npm/dist/lookup/snapshot_columns.js";
import { readFile } from "../../npm/dist/formats/tensors/safetensors_file.js";
import { HADOOP_BLOCK, LZ4_BLOCK, LZ4_FRAME, SQUARES, ZSTD_FRAME } from "../support/compressed.js";
import { delimited, toArrow, toParquet } from "../support/encoders.js";
import { PIPELINE_FIXTURE, SHOP_ORDERS } from "../support/pipeline_samples.js";
import { seededRandom } from "../support/random.js";
import {
  CHARSMAP,
  randomText,
  randomTokenizer,
  SCANNED_PATTERNS,
} from "../support/tokenizer_cases.js";
import { everyWindowPipeline, SAMPLE_EVENTS } from "../support/stream_samples.js";
import { INDEXED } from "./node/files.js";
import { SEPARATOR, using } from "./node/support.js";

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

function from(container, use) {
  try {
    return use(container);
  } finally {
    container.dispose();
  }
}

/** The file, and its header and data as two pieces. */
function withUnframed(file, headerStart, lengthAt) {
  const end = headerStart + Buffer.from(file).readUint16LE(lengthAt);
  return [file, join(file.subarray(headerStart, end), SEPARATOR, file.subarray(end))];
}

const TENSORS = [
  ...["int8", "uint16", "int32", "uint64", "float16", "float32", "float64"].map((dtype) =>
    tensor([1, 2, 3, 4, 5, 6], { dtype, shape: [2, 3] }),
  ),
  tensor(true),
  zeros([0, 2]),
];

function npy() {
  const files = [
    ...TENSORS,
    tensor(["a", "é🙂"]),
    tensor([Uint8Array.of(1, 2)], { dtype: "bytes" }),
  ];
  return [
    ...files.flatMap((array) => withUnframed(writeNpy(array), 10, 8)),
    ...Object.entries({ ">i2": 2, ">U1": 4, "|S2": 2, "|b1": 1, "<M8[s]": 8 }).map(
      ([descr, width]) =>
        join(
          `{"descr": "${descr}", "fortran_order": True, "shape": (2L, 1, 2)}`,
          SEPARATOR,
          [0, 1, 1, 0].flatMap((value) => [...Array(width - 1).fill(0), value]),
        ),
    ),
  ];
}

function safetensors() {
  const filled = (options, keys) =>
    from(new LookupTable(options), (table) => table.insert(keys, table.lookup(keys)).save());
  const nested = { h: zeros([2, 1]), rest: [7n, "none", false, 0.5] };
  return [
    writeSafetensors({ ...TENSORS }, { metadata: { a: "b" } }),
    filled({ keyDtype: "int32", keyShape: [2], defaults: 0 }, [[1, 2]]),
    filled({ keyDtype: "uint64", defaults: { h: zeros([2, 1]) }, batchAxis: 1 }, [1n, 2n, 3n]),
    filled({ keyDtype: "string", defaults: nested, emptyKey: "", maxEntries: 3 }, ["a", "ü"]),
    from(new ChainingStateManager({ startState: { sum: zeros([1]) } }), (states) => states.save()),
  ]
    .flatMap((file) => withUnframed(file, 8, 0))
    .concat(join('{"x":{"dtype":"BF16","shape":[1],"data_offsets":[0,2]}}', SEPARATOR, "ab"));
}

const path = () =>
  ["a.b", 'a.(p.q).m[1.5]."x.y"', '"\\u00e9\\n"."', ["a", "", "é.(", '"\\'].join(SEPARATOR)].map(
    (text) => join(text),
  );

const TABLES = [
  [{ n: "int32", s: "string" }, [{ n: 1, s: "a" }, { n: 1 }, { s: "a" }]],
  [{ b: "bool", x: "float64" }, [{ b: true }, { x: 0.5 }]],
  [{ m: { dtype: "int64", listDepth: 2 } }, [{ m: [[1, null], []] }, {}]],
  [
    { o: { listDepth: 1, fields: { a: "float32", t: "string" } } },
    [{ o: [{ a: 1 }, null, { t: "é" }] }],
  ],
];

function otherArrowTypes() {
  const { dictionary, utf8, int16, int32, map, decimal, fixedSizeList, runEndEncoded } = flechette;
  return [
    [dictionary(utf8()), ["a", null, "a"]],
    [map(utf8(), int16()), [[["k", 1]], null]],
    [decimal(5, 2), [1.25, null]],
    [fixedSizeList(int16(), 2), [[1, 2], null]],
    [runEndEncoded(int32(), utf8()), ["a", "a", "b"]],
    [flechette.timestamp(1, "UTC"), [1, null]],
    [flechette.largeList(flechette.largeUtf8()), [["a", null], []]],
    [flechette.fixedSizeBinary(1), [Uint8Array.of(1)]],
    [flechette.nullType(), [null]],
    [flechette.union(1, [int16(), utf8()], [0, 1], (value) => +(value === "a")), [1, "a"]],
  ].map(([type, values]) => {
    const table = flechette.tableFromColumns({ x: flechette.columnFromArray(values, type) });
    return flechette.tableToIPC(table, { format: "stream" });
  });
}

const tables = () => [
  ...TABLES.flatMap(([schema, records]) => [
    ...["file", "stream"].map((format) => toArrow(records, schema, { format, maxBatchRows: 2 })),
    ...["UNCOMPRESSED", "SNAPPY"].map((codec) =>
      toParquet(records, schema, { codec, statistics: false }),
    ),
  ]),
  ...otherArrowTypes(),
];

const inPieces = (...pieces) => join(...pieces.flatMap((piece) => [SEPARATOR, piece]).slice(1));

async function files() {
  const lines = '{"a":1,"b":["x"]}\n{"a":2}\n';
  // One block, which is stored as it is.
  const zstd = (text) =>
    join([0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, 8 * text.length + 1, 0, 0], text);
  const [[schema, records]] = TABLES;
  const example = nested(1, nested(1, nested(1, "a"), nested(2, nested(3, number(1, 7)))));
  return [
    ...[lines, '\ufeff[{"a": 1},\r\n {"a": null}]', "a;b\r\n1;x\r\n", "a\tb\n1\t2"],
    join(gzipSync(lines), gzipSync(lines, { level: 0 })),
    deflateSync(await writeRecords([example])),
    join(zstd(lines), zstd('{"c":true}')),
    await writeRecords([example, example]),
    toArrow(records, schema, { format: "stream" }),
    toParquet(records, schema, { statistics: false }),
  ].flatMap((file) => [join([0], file), join([1], file)]);
}

const npz = () =>
  Promise.all(
    ["none", "deflate"].map((compression) =>
      writeNpz({ x: TENSORS[2], é: tensor(["a"]) }, { compression }),
    ),
  );

async function index() {
  const seeds = [];
  for (const { open } of INDEXED) {
    const { metadata, tensors } = readSafetensors(
      await using(await open(), (data) => data.saveIndex()),
    );
    seeds.push(inPieces(metadata.index, tensors.lengths.data, [...tensors.skipped.data]));
  }
  return seeds;
}

const stream = () =>
  [1, 4].map((count) =>
    from(everyWindowPipeline(), (pipeline) => {
      const warmed = pipeline.stream();
      warmed.run(SAMPLE_EVENTS.slice(0, count));
      const { stored } = readFile(warmed.save());
      const all = (name, dtype) =>
        new ColumnReader(stored, name, dtype).next(warmed.size).toArray();
      const states = all("states", "bytes");
      return inPieces(...all("keys", "string").flatMap((key, i) => [key, states[i]]));
    }),
  );

const chat = () => [
  inPieces("Hello <|im_end|>", "é🙂 <|im_", "start|>assistant\n", " "),
  inPieces("", "\n\ue000<pad>"),
];

// The rest are for the core. The numbers in them are the choices that targets/*.cpp read.

const DOCUMENTS = [
  '{"a":1,"b":{"c":[1.5,null],"d":"x"}}\n{"a":-2,"b":{"c":[]},"c":true}\r\n{"d":[[1],[2e3]]}\n',
  '[{"a":"a text that is longer than two SIMD widths","b":"\\n\\u00e9東\\ud83d\\ude42"}, {"a":[]}]',
  '\ufeff{"n":[{}],"a":{"rows":[{"a":9007199254740993,"a":0.1234567890123456789},{"a":NaN}]}}',
  '{\n  "a": [{"a": 1, "b": ["x"]}, {"c": false}],\n  "b": 18446744073709551615\n}\n{"a":x"00ff"}',
  '{"a":1,"b":2}\n'.repeat(6) + '{"b":"2","a":{}}\n{"a":\n{"a":1,"b":2}',
];

/** Each with the choices that it needs: mixed, paths, the four orients, and declared types. */
const UNTIDY_DOCUMENTS = [
  [[64], '{"a":"x","b":[1,"y",NaN]}\n{"a":NaN,"b":[true]}\n'],
  [[4], '{"a":1,"b":{"c":1},"\\ud83d":2,"d":{"\\ude00":"\\ud83d"},"a":2}'],
  [[128, 0], '{"a":{"0":1,"1":2},"b":{"1":"x","2":[null]}}'],
  [[128, 1], '{"x":{"a":1,"index":2},"y":{"a":2}}'],
  [[128, 2], '{"columns":["a",1],"index":[0,[1]],"data":[[1,"x"],[2,null]]}'],
  [[128, 3], '[[1,"x"],[2,{"a":1}]]'],
  [
    [0, 3, 0, 0, 0, 0, 0, 4, 1, 2, 3, 1],
    '{"a":1,"b":"-007","t":"2024-02-29T01:02:03.5+01:00"}\n{"a":"false","b":NaN,"t":"1969-12-31"}',
  ],
];

const json = () =>
  DOCUMENTS.flatMap((text) =>
    [[0], [1], [2], [13], [16], [32], [1, 3, 0, 0, 1, 0, 1, 4, 1, 0, 10]].map((choices) => [
      choices,
      text,
    ]),
  )
    .concat(UNTIDY_DOCUMENTS)
    .map(([choices, text]) => join([9, 4], choices, SEPARATOR, text));

const varint = (value) => new BinaryWriter().uint64(value).finish();
const field = (number, wireType, ...parts) => join(varint(8 * number + wireType), ...parts);
const nested = (number, ...parts) => field(number, 2, delimited([join(...parts)]));
const number = (tag, value) => field(tag, 0, varint(value));

function protobuf() {
  const small = join(number(3, 2n ** 63n), nested(9, "s"), nested(23, [1, 0x80, 1]), nested(29));
  const entries = nested(1, nested(1, "k"), nested(2, small));
  const any = (type, payload) => join(nested(1, `x/${type}`), nested(2, payload));
  const messages = [
    [field(1, 1, "8 bytes."), field(2, 5, "four"), nested(22, "8 bytes."), nested(12, "b")],
    [number(4, 300), number(8, 2), number(17, 3), nested(38, [1, 2]), number(25, 1)],
    [field(7, 5, "four"), number(13, 1), nested(34, [1]), field(36, 1, "8 bytes.")],
    [field(10, 3, nested(11, small), field(10, 4)), nested(31, nested(31, small), nested(11))],
    [entries, nested(2, number(1, 1), nested(2, "v")), nested(3, number(1, 1)), number(300, 1)],
    [
      nested(1, any("T", small)),
      nested(2, any("U", entries)),
      nested(3, field(1, 3, number(2, 9), nested(3, any("T", small)), field(1, 4))),
    ],
    [nested(1, small), nested(2, "s"), number(3, 1), nested(1, small)],
  ];
  return messages.flatMap((fields, type) => [
    join([type, 2, 4, 0], ...fields, SEPARATOR, SEPARATOR, ...fields, ...fields),
    join([type, 2, 4, 1], delimited(fields)),
  ]);
}

async function tfrecord() {
  const [bytes, floats, integers] = [
    nested(1, nested(1, "x"), nested(1)),
    nested(2, nested(1, "four"), field(1, 5, "four")),
    nested(3, nested(1, [1, 0x80, 1]), number(1, 7)),
  ];
  const entry = (name, ...value) => nested(1, nested(1, name), nested(2, ...value));
  const example = nested(1, entry("a", bytes), entry("b", floats), entry("é"));
  const sequence = nested(2, entry("c", nested(1, integers), nested(1)));
  const file = await writeRecords([example, sequence]);
  return [0, 1, 2, 3].flatMap((mode) => [
    join([mode, 0, 4, 0], example, SEPARATOR, sequence, example, sequence, SEPARATOR, sequence),
    join([mode, 0, 4, 1], file),
  ]);
}

function parquet() {
  const sized = (bytes) => join(Uint32Array.of(bytes.length).buffer, bytes);
  // Three values, in blocks of 8 that are one miniblock.
  const deltas = (first) => [8, 1, 3, 2 * first, 0, 1, 0b10];
  const page = (kind, encoding, ...parts) => join([kind, encoding, 3], ...parts, SEPARATOR);
  const plain = "\x01\0\0\0".repeat(9);
  const columns = [
    ...[0, 1, 2, 4, 5, 7].map((type) => [type, page(1, 0, plain)]),
    // Nanoseconds, and the Julian day of 1970-01-01.
    [3, page(1, 0, Uint32Array.of(1, 0, 2440588, 2, 0, 2440588, 3, 0, 2440588).buffer)],
    [0, page(1, 2, sized([3, 0b101]))],
    [2, page(0, 0, plain), page(1, 6, [2, 3, 0b100100, 0])],
    [6, page(0, 0, sized("a"), sized(""), sized("bc")), page(1, 1, [1, 6, 1])],
    [1, page(1, 3, deltas(5))],
    [6, page(1, 4, deltas(1), "abcd")],
    [6, page(1, 5, deltas(0), deltas(1), "abcd")],
    [4, page(1, 7, plain)],
  ];
  const [repetitions, definitions] = [
    [3, 0b010],
    [3, 0b001011, 0],
  ];
  // Only integers and bytes can be decimals, so for the others the target reads no dtype.
  const meaningsOf = (type) => [
    [0],
    [2],
    ...([1, 2, 6, 7].includes(type)
      ? [
          [78, 0],
          [70, 1],
        ]
      : []),
  ];
  const list = [13, 1, 1, 0, 1];
  return [
    ...columns.flatMap(([type, ...pages]) =>
      meaningsOf(type).map((meaning) =>
        join([3, 0, 0, type, 2], meaning, [pages.length], ...pages, [5], plain),
      ),
    ),
    join([2, 0], list, page(1, 0, sized(repetitions), sized(definitions), plain)),
    join(
      [2, 1],
      ...Array(2).fill(join(list, page(2, 0, plain), [2], repetitions, definitions, SEPARATOR)),
    ),
    join([3, 0, 3, 0, 0, 1, 1, 0, 1], page(1, 0, sized([3, 0b101]), plain)),
  ];
}

async function decoders() {
  const pieces = (...all) => join(...all.flatMap((piece) => [piece, SEPARATOR]));
  // Of length 3 and width 1, with a null in the middle.
  const array = (layout, ...buffers) =>
    join([layout, 3, 1, 1], pieces([0b101]), [0], pieces(...buffers));
  const numbers = array(2, [7, 8, 9]);
  const view = (length, rest) => join(Uint32Array.of(length).buffer, rest.padEnd(12, "\0"));
  const size = Uint16Array.of(SQUARES.length).buffer;
  const row = "8 bytes.\x01";
  return [
    ...[
      numbers,
      array(1, [0b011]),
      join(array(3, "abc"), [1]),
      join(array(4, [0, 1, 1, 3], "aé"), [1, 0, 0, 12]),
      array(5, join(view(1, "a"), view(0, ""), view(13, "")), "more than twelve"),
      join(array(6, [0, 1, 1, 3]), numbers, [1, 1, 0, 9]),
      join(array(7, [2, 0, 0], [1, 0, 2]), numbers),
      join(array(8), numbers, [1, 0, 0, 12]),
      join(array(9), numbers, [1], numbers, [1, 0, 1, 5, 0, 0, 0, 1, 3]),
      join(array(10, [2, 0, 1]), numbers),
      join([11, 3, 0, 0, 0], pieces([1, 2, 3]), numbers),
    ].map((bytes) => join([0], bytes)),
    ...[ZSTD_FRAME, LZ4_FRAME, LZ4_BLOCK, HADOOP_BLOCK].map((bytes, codec) =>
      join([1, codec], size, bytes),
    ),
    // Without checksums, which would hide the frames' changed contents.
    join([1, 0], size, ZSTD_FRAME.subarray(0, 4), [0x60], ZSTD_FRAME.subarray(5, -4)),
    join(
      [1, 1],
      size,
      [0x04, 0x22, 0x4d, 0x18, 0x40, 0x40, 0xc0],
      LZ4_FRAME.subarray(15, -12),
      [0, 0, 0, 0],
    ),
    join([2, 3, 1, 12, 1, 0], pieces(`${row}four\x01\0\0\0a`, "", "8 bytes.")),
    join([2, 0, 2, 13, 1, 1], pieces(`${row}\0\x01\x11\0\0\0more than sixteen`)),
    join([3, 0, 3], DOCUMENTS[0]),
    join([3, 1, 3], await writeRecords([Uint8Array.of(1), new Uint8Array()])),
  ];
}

function csv() {
  const texts = [
    'a,b,c\n1,"x, ""y""\nz",2.50\n-7,,1e3\n\n18446744073709551615,w,nan\n',
    "\ufeffsep=;\r\na;b\r\nTRUE;007\r\n;\r\nfalse;$1.5\r\n",
    'a\tb\n1\t"Well\n2\tyes"\n',
    '"a","b"\n"1",1,"é"\n"2",NA,"1.10"\n',
    ",,a\nx,1,1 234\ny,2\n",
    "a\rred; blue\r\rgreen",
  ];
  return [
    ...texts.flatMap((text) => [0, 1, 2].map((flags) => join([7, 3, flags], SEPARATOR, text))),
    join([7, 3, 4], SEPARATOR, 'a,b\n"say \\"hi\\"",1\n'),
    join([7, 3, 8], SEPARATOR, "a;b\n1.200;1.234,50\n"),
    join([7, 3, 16], SEPARATOR, 'a,l\n1,"[1, 2]"\n2,\n'),
  ];
}

function expression() {
  const records =
    '{"a":[{"a":1,"b":[0.5,null],"c":true},{"a":-3,"d":"x"},null],"b":{"a":[[1],[]]},"c":"k","d":2}' +
    '{"d":0}{"a":[{"a":9007199254740993,"b":[2],"c":false}],"c":"k"}';
  return Array.from({ length: 34 }, (_, operation) =>
    [0, 2, 5, 6, 8, 9].map((path) => join([operation, path, 0, 1, 1], SEPARATOR, records)),
  ).flat();
}

const time = () =>
  [
    ["2024-03-10T02:30:00.5Z", "%Y-%m-%dT%H:%M:%S%.f%z", "15m"],
    ["20240310T1405+0100", "%Y%m%dT%H%M%Z", "1h30m"],
    ["Sun, 10 Mar 2024 14:05:00 GMT", "%a, %e %b %Y %T %Z", "7 days"],
    ["03/10/24 2:05 PM", "%D %I:%M %p", "month"],
    ["1710037800", "%s", "2q"],
    ["2024/070 23:59", "%Y/%j %R", "w"],
    ["14:05:00.123", "%F", "1y"],
    ["-PT1.5S", "%B %d %y %f%%", "3ns"],
  ].flatMap((pieces) => [0, 3, 4, 5].map((type) => join([type], inPieces(...pieces))));

function pipeline() {
  const { description } = readSafetensors(PIPELINE_FIXTURE).metadata;
  const flat = JSON.parse(description);
  flat.features = flat.features.slice(0, 2);
  const requests = [SHOP_ORDERS[0], SHOP_ORDERS[3], SHOP_ORDERS].map((each) =>
    JSON.stringify(each),
  );
  return [description, JSON.stringify(flat)].flatMap((saved) =>
    requests.map((request) => join(saved, SEPARATOR, request)),
  );
}

/** The smallest of many random ones, since a fuzzer does little with a long input. */
function smallTokenizers(count) {
  const random = seededRandom(1);
  const all = Array.from({ length: 8 * count }, () => randomTokenizer(random)).map((file) =>
    JSON.stringify(file),
  );
  return all.filter((json) => json.length < 3500).slice(0, count);
}

const SMALL_TABLES =
  "tensornest unicode tables 1\ngc.lu: 1t q\ngc.ll: 2p q\ngc.n: 1c a\ngc.m: lc 1\ngc.p: x 1\nsc.han: ffk 2\nsc.latin: 2p 1\n" +
  "space: w 1\nnot_nfc: lc 2\nnot_nfd: 6h 1\nnon_starter: lc 2\nhas_lower_case: 5l 1\n" +
  "lower_case: 5l 1 6h\nnfd: 6h 2 2t ld\ncombining_class: lc 1 1 1 1 2\ncompositions: ld 2 2t 6h\n";

const tokenizer = () =>
  smallTokenizers(16).map((json, i) =>
    join(
      [i, i >> 1],
      SEPARATOR,
      SMALL_TABLES,
      SEPARATOR,
      json,
      SEPARATOR,
      "The ab xÉe\u0301 <s>12",
    ),
  );

/** The files of the target `encoder`, which it loads from seeds/encoder_files.txt. */
export function encoderFiles() {
  const files = smallTokenizers(12).map((json) => JSON.parse(json));
  const splits = SCANNED_PATTERNS.map((Regex) => ({
    type: "Split",
    pattern: { Regex },
    behavior: "Isolated",
  }));
  const normalizer = { type: "Precompiled", precompiled_charsmap: CHARSMAP };
  return [
    ...files,
    ...splits.map((pre_tokenizer, i) => ({ ...files[i], pre_tokenizer })),
    { ...files[0], normalizer },
    JSON.parse(
      fs.readFileSync(new URL("../../examples/tokenizer/tokenizer.json", import.meta.url), "utf8"),
    ),
  ].map((file) => JSON.stringify(file));
}

function encoder() {
  const random = seededRandom(2);
  return encoderFiles().map((_, i) =>
    join([i, i, i >> 1], SEPARATOR, randomText(random, undefined, 40)),
  );
}

/** Each needs `init`. */
export const SEEDS = {
  json,
  csv,
  protobuf,
  tfrecord,
  parquet,
  decoders,
  expression,
  time,
  tokenizer,
  encoder,
  npy,
  safetensors,
  path,
  tables,
  pipeline,
  stream,
  files,
  index,
  npz,
  chat,
};

const SIZES = "0, -1 1e9 2147483648 4294967295 4294967296 9007199254740992";

/** What libFuzzer splices in, where it could not guess it a byte at a time. Spaces part them. */
export const WORDS = {
  json: `null true false NaN -Infinity \\u0000 \\ud83d \\ude42 1e308 1e-400 "a": "rows": x"00" 9007199254740993 9223372036854775808 18446744073709551616`,
  csv: '"" \\" sep=; TRUE nan -inf 1e999 1.200 1.234,50 $ % 144115188075855872 9223372036854775808',
  npy: `True False 'descr': 'shape': >f8 <U0 |S1 |O ${SIZES}`,
  safetensors: `null true [] {} "" __proto__ BOOL BF16 F8_E4M3 U32 I64 string bytes deletedKey ${SIZES}`,
  pipeline: `null true [] {} "" __proto__ over lag cast split groupBy reroot "by": "oneHot": "mask": ${SIZES}`,
  tokenizer: `null true false [] {} "" "Regex": "String": "Precompiled" "ByteLevel" "<0x41>" (?i: (?<= (?> [^ && \\\\p{L} \\\\b {2,} ++ ▁ 1e999 2097150 ${SIZES}`,
  encoder: "<s> </s> <mask> 's ▁ Ġ \u0301 \u200d 中 한 😀 🇯 ﬁ \ufdfa",
  time: "%Y %y %m %b %d %j %a %H %I %p %M %S %f %.f %z %Z %s 24:00:00 :60 +23:59 UTC February 9223372036854775807 PT",
  index: `null true [] {} "" __proto__ "skips": "stamp": "listDepth": parquet tfrecord ${SIZES}`,
  chat: "<|im_start|> <|im_end|> <pad> assistant \ue000 \ue001 {{ {%",
  path: '__proto__ \\u0000 \\ud83d \\" "." () []',
};
