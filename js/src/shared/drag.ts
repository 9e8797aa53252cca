// Drag and drop by mouse, touch and keyboard.
import { DROP_TARGET_KINDS, type DragPayload, type DropTarget } from "./protocol";

const DRAG_THRESHOLD_PX = 5;
const LONG_PRESS_MS = 350;
const TOUCH_THRESHOLD_PX = 10;
const AUTO_SCROLL_MARGIN_PX = 14;

// Inline, because the preview is outside the widget, where a host may not apply the widget's style sheet.
const PREVIEW_STYLE = `position: fixed; top: 0; left: 0; z-index: 100000; max-width: 380px; padding: 3px 10px;
  overflow: hidden; border-radius: 6px; background: #1b66c9; box-shadow: 0 4px 14px rgb(0 0 0 / 0.3); color: #fff;
  pointer-events: none; font: 600 13px / 1.4 system-ui, sans-serif; text-overflow: ellipsis; white-space: nowrap`;

/** Props that make an element a drop target. `data-drop` is its short name, for selectors. */
export const getDropProps = (target: DropTarget, label: string) => ({
  "data-drop": "id" in target ? target.id : target.kind === "bin" ? `bin${target.index}` : target.kind,
  "data-drop-target": JSON.stringify(target),
  "data-drop-label": label,
});

const readDropTarget = (element: HTMLElement): DropTarget => JSON.parse(element.dataset.dropTarget!);

/** One drag in progress: its window listeners, its preview element and the target under it. */
class DragSession {
  readonly root: HTMLElement;
  targetElement: HTMLElement | null = null;
  private readonly preview = document.createElement("div");
  private readonly abortController = new AbortController();

  constructor(
    source: Element,
    private readonly payload: DragPayload,
  ) {
    this.root = source.closest<HTMLElement>(".kd")!;
    this.preview.className = "kd-drag-preview";
    this.preview.style.cssText = PREVIEW_STYLE;
    this.preview.role = "status";
  }

  get hasEnded() {
    return this.abortController.signal.aborted;
  }

  /** The elements that accept the payload, in document order. Only these reach its callbacks, hence the casts. */
  findTargetElements() {
    const { kind, canDrop } = this.payload;
    return [...this.root.querySelectorAll<HTMLElement>("[data-drop]")].filter((element) => {
      const target = readDropTarget(element);
      return DROP_TARGET_KINDS[kind].includes(target.kind as never) && (canDrop?.(target as never) ?? true);
    });
  }

  addListener<Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void) {
    window.addEventListener(type, listener, { capture: true, signal: this.abortController.signal });
  }

  moveTo(x: number, y: number, targetElement: HTMLElement | null, labelSuffix = "") {
    // Inside the notebook, `position: fixed` is relative to the wrong ancestor.
    if (!this.preview.isConnected) document.body.append(this.preview);
    this.root.toggleAttribute("data-dragging", true);
    this.preview.style.translate = `${x + 12}px ${y + 10}px`;
    this.preview.textContent = this.payload.label + labelSuffix;
    this.targetElement?.removeAttribute("data-drag-over");
    this.targetElement = targetElement;
    targetElement?.setAttribute("data-drag-over", "");
  }

  close() {
    this.abortController.abort();
    this.preview.remove();
    this.root.removeAttribute("data-dragging");
    this.targetElement?.removeAttribute("data-drag-over");
  }

  dropPayload() {
    this.close();
    if (this.targetElement) this.payload.onDrop(readDropTarget(this.targetElement) as never);
  }
}

function consumeEvent(event: Event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

let scrollBlockingSession: DragSession | null = null;

/**
 * Track the pointer until it is released: a drag if it moves beyond the threshold, else a call of `onClick`.
 * Where a swipe can scroll, a touch drags only after a long press.
 */
function startPointerDrag(downEvent: PointerEvent, payload: DragPayload, onClick: () => void) {
  if (downEvent.button !== 0 || !downEvent.isPrimary) return;
  const source = downEvent.currentTarget as HTMLElement;
  const session = new DragSession(source, payload);
  let pointer: { x: number; y: number } | null = null; // null until the threshold is crossed
  downEvent.preventDefault(); // suppresses the mouse events, with which Shift would select notebook cells
  source.focus({ preventScroll: true });
  session.root.setPointerCapture(downEvent.pointerId); // a render may remove `source`, but not the root

  const isTouch = downEvent.pointerType === "touch";
  if (isTouch && getComputedStyle(source).touchAction !== "none") {
    setTimeout(() => {
      if (session.hasEnded) return;
      scrollBlockingSession = session;
      session.moveTo(downEvent.clientX, downEvent.clientY, null);
    }, LONG_PRESS_MS);
  } else scrollBlockingSession = session;

  const updateTarget = () => {
    if (!pointer) return;
    // Some hosts put a widget in a shadow root, which `document.elementFromPoint` does not enter.
    const hovered = (session.root.getRootNode() as Document).elementFromPoint(pointer.x, pointer.y);
    session.moveTo(pointer.x, pointer.y, session.findTargetElements().find((each) => each.contains(hovered)) ?? null);
  };
  const scrollLists = () => {
    if (session.hasEnded) return;
    const margin = AUTO_SCROLL_MARGIN_PX;
    for (const list of session.root.querySelectorAll("[data-drag-scroll]")) {
      const { top, bottom, left, right } = list.getBoundingClientRect();
      if (!pointer || pointer.x < left || pointer.x > right || pointer.y < top - 2 * margin || pointer.y > bottom)
        continue;
      const overshoot = Math.min(pointer.y - top - margin, 0) + Math.max(pointer.y - bottom + margin, 0);
      if (overshoot) {
        list.scrollTop += overshoot / 2;
        updateTarget();
      }
    }
    requestAnimationFrame(scrollLists);
  };
  scrollLists();

  session.addListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
    if (pointerId !== downEvent.pointerId) return;
    const distance = Math.hypot(x - downEvent.clientX, y - downEvent.clientY);
    if (!pointer && distance <= (isTouch ? TOUCH_THRESHOLD_PX : DRAG_THRESHOLD_PX)) return;
    if (scrollBlockingSession !== session) return session.close();
    pointer = { x, y };
    updateTarget();
  });
  session.addListener("pointerup", ({ pointerId }) => {
    if (pointerId !== downEvent.pointerId) return;
    session.dropPayload();
    if (!pointer) onClick();
  });
  if (isTouch) session.addListener("contextmenu", consumeEvent);
  session.addListener("pointercancel", () => session.close());
  session.addListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    consumeEvent(event);
    session.close();
  });
}

/** The arrow keys choose a target, Enter or Space drops, and Escape or Tab cancels. */
function startKeyboardDrag(source: HTMLElement, payload: DragPayload) {
  const session = new DragSession(source, payload);
  const bounds = source.getBoundingClientRect();
  session.moveTo(bounds.left, bounds.bottom - 8, null, " (↑ ↓ to choose, Enter to drop)");

  const selectAdjacentTarget = (direction: 1 | -1) => {
    const targets = session.findTargetElements();
    const current = session.targetElement ?? source;
    const isAfter = (target: Node) => current.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
    const next =
      direction > 0
        ? (targets.find(isAfter) ?? targets[0])
        : (targets.findLast((target) => target !== current && !isAfter(target)) ?? targets.at(-1));
    if (!next) return;
    next.scrollIntoView({ block: "nearest" });
    const { left, top, width } = next.getBoundingClientRect();
    session.moveTo(left + width / 2, top, next, ` → ${next.dataset.dropLabel}`);
  };
  session.addListener("pointerdown", () => session.close());
  session.addListener("keydown", (event) => {
    if (event.key === "Tab") return session.close();
    consumeEvent(event);
    if (event.key === "ArrowDown" || event.key === "ArrowRight") selectAdjacentTarget(1);
    else if (event.key === "ArrowUp" || event.key === "ArrowLeft") selectAdjacentTarget(-1);
    else if ((event.key === "Enter" || event.key === " ") && !event.repeat) session.dropPayload();
    else if (event.key === "Escape") session.close();
  });
}

/** Props that make a button draggable by pointer, or by keyboard with Enter. A click or Space calls `onClick`. */
export function getDragProps(payload: DragPayload, onClick: (event: MouseEvent) => void) {
  return {
    "data-drag-source": true,
    // A browser lets only a listener that precedes the touch prevent scrolling.
    onTouchMove: (event: TouchEvent) => scrollBlockingSession?.hasEnded === false && event.preventDefault(),
    onPointerDown: (event: PointerEvent) => startPointerDrag(event, payload, () => onClick(event)),
    // Space and screen readers dispatch a click without pointer events.
    onClick: (event: MouseEvent) => event.detail === 0 && !(event as PointerEvent).pointerType && onClick(event),
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key !== "Enter" || event.repeat) return;
      event.preventDefault();
      startKeyboardDrag(event.currentTarget as HTMLElement, payload);
    },
  };
}
