import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { View } from "vega";
import { useConnection, type Connection } from "./connection";
import { useWidth } from "./controls";
import type { ChartTemplate } from "./protocol";
import type createView from "./vega";

// Each widget runs a separate copy of this module, so the library is cached in a global.
const globals = globalThis as { kdldaCharts?: typeof createView };
let libraryPromise: Promise<typeof createView> | undefined;

async function loadLibrary(connection: Connection) {
  const { result: source, error } = await connection.sendRequest("chart_library", {});
  if (!source) throw new Error(error?.message);
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const library = await import(url).finally(() => URL.revokeObjectURL(url));
  return (globals.kdldaCharts = library.default as typeof createView);
}

interface Props {
  template: ChartTemplate;
  rows: object[];
  label: string;
  onRowClick?: (row: Record<string, unknown>) => void;
}

/** A Vega view that is created once for `template`; later renders only update its rows and width. */
export function Chart({ template, rows, label, onRowClick }: Props) {
  const connection = useConnection();
  const containerRef = useRef<HTMLDivElement>(null);
  const width = useWidth(containerRef);
  const [view, setView] = useState<View | null>(null);
  const [errorMessage, setErrorMessage] = useState("");
  const onRowClickRef = useRef(onRowClick);
  onRowClickRef.current = onRowClick;

  useLayoutEffect(() => {
    const viewPromise = (async () => {
      const createView = globals.kdldaCharts ?? (await (libraryPromise ??= loadLibrary(connection)));
      const element = document.createElement("div");
      containerRef.current?.replaceChildren(element);
      const view = createView(element, template);
      view.addEventListener(
        "click",
        (_, item) => item?.datum && onRowClickRef.current?.(item.datum.datum ?? item.datum),
      );
      setView(view);
      return view;
    })().catch((error) => setErrorMessage(`The chart cannot be drawn: ${error}`));
    return () => void viewPromise.then((view) => view?.finalize());
  }, [template]);

  useLayoutEffect(() => {
    // Vega mutates the rows that it is given.
    if (width) view?.data("rows", structuredClone(rows)).width(width).resize().runAsync();
  }, [view, width, JSON.stringify(rows)]);

  if (errorMessage) return <p class="kd-negative">{errorMessage}</p>;
  return <div class="kd-chart" role="figure" aria-label={label} ref={containerRef} />;
}
