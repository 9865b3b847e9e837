// Builds hutch.vsix: the bundled extension, the licences of what it bundles, and the server's wheel.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

process.chdir(join(import.meta.dirname, ".."));
rmSync("dist", { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});

const bundled = new Set(
  Object.keys(metafile.inputs).flatMap((file) => /.*node_modules\/[^/]+/.exec(file) ?? []),
);
const licences = ["../..", ...bundled].map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const name = folder.split("node_modules/")[1] ?? "Hutch";
  return `${name}\n\n${readFileSync(join(folder, file), "utf8")}`;
});
writeFileSync("dist/LICENSES.txt", licences.join("\n\n"));

const python = process.env.PYTHON ?? (process.platform === "win32" ? "py" : "python3");
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", "../.."], {
  stdio: "inherit",
});

await createVSIX({
  packagePath: "hutch.vsix",
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
