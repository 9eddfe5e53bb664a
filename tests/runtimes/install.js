// A global set-up: an app outside the checkout, with the packed tarball and a pipeline that Node saved.
import fs from "node:fs";
import path from "node:path";
import { root } from "../../npm/scripts/shell.js";
import { Expression, field, init, Pipeline, Prensor } from "../../npm/dist/node.js";
import { Tokenizer } from "../../npm/dist/text.js";
import { npm, pack, temporaryFolder } from "../package/install.js";

const TEXTS = ["Hello world", "Zoë ǅ ﬁn 東京 🙂", "मैं ठीक हूँ\r\n", "it's 12345 <|im_end|>"];

const REQUESTS = TEXTS.map((text, i) => ({
  text,
  at: `2024-0${i + 3}-28T01:30:00Z`,
  city: ["Oslo", "Köln"][i % 2],
  items: [{ price: i / 7 }, { price: 10 ** i }],
}));

async function given() {
  await init({ threads: 1 });
  const tokenizerJson = fs.readFileSync(
    path.join(root, "examples/tokenizer/tokenizer.json"),
    "utf8",
  );
  const records = Prensor.fromRecords(REQUESTS);
  const query = Expression.placeholder(records.schema)
    .compute("ids", field("text").tokenize(await Tokenizer.fromJSON(tokenizerJson)))
    .compute("hour", field("at").parseTime().hour({ timeZone: "Europe/Oslo" }))
    .compute("cityId", field("city").vocabulary())
    .compute("z", field("items.price").log1p().standardize());
  const features = {
    ids: { path: "ids", mask: "mask" },
    hour: "hour",
    city: "cityId",
    z: "items.z",
  };
  const saved = Buffer.from((await Pipeline.fit(query, features, records)).save());
  return { saved: saved.toString("base64"), tokenizerJson, requests: REQUESTS };
}

export async function setup(project) {
  const folder = temporaryFolder();
  const tarball = pack(folder);
  const app = path.join(folder, "app");
  fs.cpSync(path.join(root, "tests/runtimes/app"), app, { recursive: true });
  fs.writeFileSync(path.join(app, "package.json"), '{ "private": true, "type": "module" }');
  fs.writeFileSync(path.join(app, "given.json"), JSON.stringify(await given()));
  // Next.js looks for itself in the app.
  const { packages } = JSON.parse(
    fs.readFileSync(path.join(root, "tests/runtimes/package-lock.json"), "utf8"),
  );
  const next = ["next", "react", "react-dom"].map(
    (name) => `${name}@${packages[`node_modules/${name}`].version}`,
  );
  npm(["install", "--ignore-scripts", tarball, ...next], app);
  project.provide("app", app);
  return () => fs.rmSync(folder, { recursive: true });
}
