// Usage: node build.mjs OUTDIR. Writes the page as a flat folder, the same for the same sources.
import { mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as esbuild from "esbuild";

const root = path.dirname(fileURLToPath(import.meta.url));

/**
 * xterm.js makes <style> elements and style attributes, which the Content-Security-Policy forbids.
 * These turn them into CSSOM: see src/views/allocation/emulator.ts.
 * @type {[RegExp, string][]}
 */
const XTERM_EDITS = [
  [/createElement\("style"\)/g, 'createElement("adopted-style")'],
  [/\.setAttribute\("style",`\$\{\w+\.getAttribute\("style"\)\|\|""\}/g, ".style.cssText+=(`;"],
];

/** @type {esbuild.Plugin} */
const xtermWithoutInlineStyles = {
  name: "xterm-without-inline-styles",
  setup(build) {
    build.onLoad({ filter: /xterm\.mjs$/ }, async (file) => {
      let contents = await readFile(file.path, "utf8");
      for (const [pattern, replacement] of XTERM_EDITS) {
        if (!contents.match(pattern)) throw new Error(`xterm.js no longer has ${pattern}`);
        contents = contents.replace(pattern, replacement);
      }
      return { contents };
    });
  },
};

/**
 * The licences of the packages in a bundle, as a comment that is valid in scripts and styles.
 * @param {string[]} inputs
 * @returns {Promise<string>}
 */
async function notices(inputs) {
  const packages = inputs.map((input) => /node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0]);
  const folders = [...new Set(packages)].filter(Boolean).sort();
  const comments = folders.map(async (folder) => {
    const licence = await readFile(path.join(root, folder, "LICENSE"), "utf8");
    return `/*! ${folder.replace("node_modules/", "")}\n\n${licence.trim()}\n*/\n`;
  });
  return (await Promise.all(comments)).join("");
}

/** @returns {Promise<Map<string, string>>} The page's files, by name. */
export async function bundle() {
  const { outputFiles, metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: {
      index: "src/index.html",
      icon: "src/icon.svg",
      app: "src/main.tsx",
    },
    loader: { ".html": "copy", ".svg": "copy" },
    outdir: "out",
    bundle: true,
    minify: true,
    format: "esm",
    splitting: true,
    chunkNames: "[name]",
    target: ["chrome123", "firefox124", "safari17.5"],
    plugins: [xtermWithoutInlineStyles],
    legalComments: "none", // `notices` adds them in full.
    metafile: true,
    write: false,
  });
  const files = new Map();
  for (const file of outputFiles) {
    const name = path.basename(file.path);
    const inputs = Object.keys(metafile.outputs[`out/${name}`].inputs);
    files.set(name, file.text + (await notices(inputs)));
  }
  return files;
}

/**
 * Whether that module was run, rather than imported.
 * @param {string} url
 * @returns {Promise<boolean>}
 */
export async function isMain(url) {
  return url === pathToFileURL(await realpath(process.argv[1])).href;
}

if (await isMain(import.meta.url)) {
  const [folder, ...extra] = process.argv.slice(2);
  if (!folder || extra.length > 0) {
    console.error("usage: node build.mjs OUTDIR");
    process.exit(2);
  }
  const files = await bundle();
  await mkdir(folder, { recursive: true });
  for (const [name, text] of files) await writeFile(path.join(folder, name), text);
}
