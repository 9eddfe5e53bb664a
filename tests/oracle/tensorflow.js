import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** Each question is a kind from answer.py, and its arguments. */
export function askTensorFlow(questions) {
  const script = fileURLToPath(new URL("answer.py", import.meta.url));
  const options = { input: JSON.stringify(questions), maxBuffer: 2 ** 30, stdio: "pipe" };
  return JSON.parse(execFileSync(process.env.TENSORNEST_PYTHON, ["-B", script], options));
}
