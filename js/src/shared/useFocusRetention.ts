import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

const canTakeFocus = (element: HTMLElement) => element.checkVisibility() && !element.matches(":disabled");

/** If a render removes, hides or disables the focused element, focus its nearest ancestor that remains. */
export function useFocusRetention(frameRef: RefObject<HTMLElement | null>) {
  useLayoutEffect(() => {
    const frame = frameRef.current!;
    let focusPath: HTMLElement[] = []; // from the focused element up to `frame`
    frame.addEventListener("focusin", (event) => {
      const path = event.composedPath() as HTMLElement[];
      focusPath = path.slice(0, path.indexOf(frame) + 1);
    });
    // If a render caused the blur, the observer has moved the focus before this timer fires.
    frame.addEventListener("focusout", () =>
      setTimeout(() => frame.contains((frame.getRootNode() as Document).activeElement) || (focusPath = [])),
    );
    const observer = new MutationObserver(() => {
      const [focused] = focusPath;
      const isLost = document.activeElement === document.body || (focused?.matches(":focus") && !canTakeFocus(focused));
      if (!isLost) return;
      const fallback = focusPath.find(canTakeFocus);
      if (fallback && fallback.tabIndex < 0 && !fallback.hasAttribute("tabindex")) {
        fallback.tabIndex = -1;
        fallback.toggleAttribute("data-focus-fallback", true);
      }
      fallback?.focus({ preventScroll: true });
    });
    observer.observe(frame, { childList: true, subtree: true, attributeFilter: ["disabled", "hidden"] });
    return () => observer.disconnect();
  }, []);
}
