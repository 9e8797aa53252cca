import { useLayoutEffect, useRef, useState } from "preact/hooks";

const ENTER_ICON_PATH = "M9.5 2.5h4v4M13.5 2.5L9 7M6.5 13.5h-4v-4M2.5 13.5L7 9";
const EXIT_ICON_PATH = "M13 7H9V3M9 7l4.5-4.5M3 9h4v4M7 9l-4.5 4.5";
// Escape closes or clears these first, and leaves full-window mode only when there is none.
const TRANSIENT_SELECTOR = `[role=menu], [role=dialog], [role=listbox], .kd-edit-error, .kd-search .kd-popup,
  :is(input:not([type=range], [type=checkbox]), textarea):not(:placeholder-shown):focus,
  .kd-topic-table:has(.kd-word[aria-pressed=true]) .kd-word:focus, .kd-passage[data-selected=true]:focus-within`;

/** Make `root` cover the window, and return a function that restores it. */
function enterFullWindow(root: HTMLElement) {
  const parent = root.parentElement!;
  const backgroundElements = [...document.querySelectorAll<HTMLElement>("body > :not([inert])")];
  // In a notebook, `position: fixed` is relative to a cell, and a popover would cover tooltips and the drag preview.
  // In a shadow root the element must stay with its style sheet.
  const isMoved = root.getRootNode() === document;
  parent.style.minHeight = `${root.offsetHeight}px`; // preserves the notebook's scroll position
  root.toggleAttribute("data-full-window", true);
  if (isMoved) {
    for (const element of backgroundElements) element.inert = true;
    document.body.append(root);
  }
  return () => {
    if (isMoved) {
      for (const element of backgroundElements) element.inert = false;
      parent.append(root);
    }
    root.removeAttribute("data-full-window");
    parent.style.minHeight = "";
  };
}

export function FullWindowButton() {
  const buttonRef = useRef<HTMLButtonElement>(null);
  const [isFullWindow, setIsFullWindow] = useState(false);
  useLayoutEffect(() => {
    if (!isFullWindow) return;
    const button = buttonRef.current!;
    const root = button.closest<HTMLElement>(".kd")!;
    const exitFullWindow = enterFullWindow(root);
    const handleKeyDown = ({ key }: KeyboardEvent) => {
      if (key !== "Escape" || root.hasAttribute("data-dragging") || root.querySelector(TRANSIENT_SELECTOR)) return;
      setIsFullWindow(false);
    };
    window.addEventListener("keydown", handleKeyDown, true);
    button.focus({ preventScroll: true });
    return () => {
      window.removeEventListener("keydown", handleKeyDown, true);
      exitFullWindow();
      button.focus({ preventScroll: true });
    };
  }, [isFullWindow]);
  return (
    <button
      ref={buttonRef}
      class="kd-button kd-icon-button"
      aria-label="Full window"
      title={isFullWindow ? "Leave the full window (Escape)" : "Full window"}
      aria-pressed={isFullWindow}
      onClick={() => setIsFullWindow(!isFullWindow)}
    >
      <svg class="kd-icon" viewBox="0 0 16 16" aria-hidden="true">
        <path d={isFullWindow ? EXIT_ICON_PATH : ENTER_ICON_PATH} />
      </svg>
    </button>
  );
}
