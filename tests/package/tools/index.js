export { default as webpack } from "webpack";
export * as vite7 from "vite";
