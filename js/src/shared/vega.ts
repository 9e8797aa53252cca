// The chart library: Vega and the compiled templates. Python sends it once for each page.
import { parse, View, type Spec } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { Handler } from "vega-tooltip";
import type { ChartTemplate } from "./protocol";

declare const CHART_SPECS: Record<ChartTemplate, Spec>; // the Altair templates, compiled by build.js

/** Create a view that renders once its "rows" data is set. Expressions are interpreted, never passed to eval. */
export default function createView(container: HTMLElement, template: ChartTemplate) {
  const options = { container, renderer: "svg", hover: true, expr: expressionInterpreter, logLevel: 0 } as const;
  // Vega lays out text by the font in its config, so a font set by CSS would be clipped.
  const font = getComputedStyle(container).fontFamily || "sans-serif";
  const guideFonts = { labelFont: font, titleFont: font };
  const config = { axis: guideFonts, legend: guideFonts, text: { font } };
  const view = new View(parse(CHART_SPECS[template], config, { ast: true }), options).tooltip(new Handler().call);
  return Object.assign(view, { cleanThreshold: 100 }); // by default each operator retains 10,000 replaced rows
}
