// What the build puts into wasm/, besides the glue.
declare module "*/single.wasm" {
  const compiled: WebAssembly.Module;
  export default compiled;
}

declare module "*/single-base64.cjs" {
  const base64: string;
  export default base64;
}
