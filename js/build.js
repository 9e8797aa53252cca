// Builds kdlda_widgets/static, which is committed so that installing needs no Node.
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { logger } from "vega";
import { compile } from "vega-lite";

const outdir = "../kdlda_widgets/static";
const widgetNames = readdirSync("src").filter((name) => existsSync(`src/${name}/index.tsx`));

// Compiled at build time: importing Altair and compiling Vega-Lite each take longer than rendering a widget.
const templates = JSON.parse(execFileSync(resolve("../.venv/bin/python"), ["build_charts.py"]));
const chartSpecs = Object.entries(templates).map(([name, template]) => [
  name,
  compile(template, { logger: logger(0) }).spec,
]);

// Replace the Vega transforms that no template uses by empty modules, to reduce the bundle size.
const unusedPackages = /^vega-(crossfilter|force|geo|hierarchy|label|regression|voronoi|wordcloud)$/;
const excludeUnusedPlugin = {
  name: "exclude-unused",
  setup(bundler) {
    bundler.onResolve({ filter: unusedPackages }, ({ path }) => ({ path, namespace: "empty" }));
    bundler.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "export {}" }));
  },
};

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: {
    ...Object.fromEntries(widgetNames.map((name) => [name, `src/${name}/index.tsx`])),
    vega: "src/shared/vega.ts",
    widgets: "src/widgets.css",
  },
  outdir,
  define: { CHART_SPECS: JSON.stringify(Object.fromEntries(chartSpecs)) },
  plugins: [excludeUnusedPlugin],
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "chrome111", "firefox113", "safari16.4"],
  legalComments: "none",
  metafile: true,
});

const packagePattern = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const packageDirectories = Object.keys(metafile.inputs).map((path) => path.match(packagePattern)?.[0]);
const notices = [...new Set(packageDirectories.filter(Boolean))].sort().map((directory) => {
  const { name, version, license } = JSON.parse(readFileSync(`${directory}/package.json`, "utf8"));
  const licenseFile = readdirSync(directory).find((entry) => /^licen[sc]e/i.test(entry));
  const licenseText = licenseFile ? readFileSync(`${directory}/${licenseFile}`, "utf8").trim() : "";
  return `${name} ${version} (${license})\n\n${licenseText}\n`;
});
writeFileSync(`${outdir}/LICENSES.txt`, notices.join(`\n${"-".repeat(80)}\n`));
