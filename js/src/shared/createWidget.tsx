import type { AnyWidget } from "@anywidget/types";
import { render, type ComponentType } from "preact";
import { Connection, ConnectionContext } from "./connection";

/** Keep `--kd-visible-height` on `root` equal to the height of Jupyter's scrolling area. Other hosts leave it unset. */
function observeVisibleHeight(root: HTMLElement) {
  let scrollArea: Element | null = null;
  const observer = new ResizeObserver(() => {
    // `root` is attached to the notebook after it is rendered.
    if (!scrollArea && (scrollArea = root.closest(".jp-WindowedPanel-outer"))) observer.observe(scrollArea);
    const height = scrollArea?.clientHeight;
    if (height) requestAnimationFrame(() => root.style.setProperty("--kd-visible-height", `${height}px`));
  });
  observer.observe(root);
  return observer;
}

/** Create an anywidget that renders `Root` and stops its key and mouse events from reaching the notebook. */
export function createWidget(Root: ComponentType): AnyWidget {
  return {
    render({ model, el }) {
      const connection = new Connection(model);
      const root = el.appendChild(document.createElement("div"));
      root.className = "kd";
      // JupyterLab reads this attribute from the focused element, not from its ancestors.
      root.addEventListener("focusin", (event) =>
        (event.target as Element).setAttribute("data-lm-suppress-shortcuts", "true"),
      );
      for (const type of ["keydown", "mousedown"]) root.addEventListener(type, (event) => event.stopPropagation());
      const heightObserver = observeVisibleHeight(root);
      render(
        <ConnectionContext.Provider value={connection}>
          <Root />
        </ConnectionContext.Provider>,
        root,
      );
      return () => {
        render(null, root);
        heightObserver.disconnect();
        connection.close();
      };
    },
  };
}
