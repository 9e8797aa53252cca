import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const ARROW_OFFSETS: Record<string, [row: number, column: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

const getClampedItem = <Item>(items: ArrayLike<Item> = [], index: number) =>
  items[Math.max(Math.min(index, items.length - 1), 0)];

/** A roving tab index over a list's buttons, which keeps the focus when the focused one is removed. Returns props. */
export function useGridFocus(listRef: RefObject<HTMLElement | null>) {
  const focusRef = useRef({ row: 0, column: 0, element: null as HTMLElement | null });
  const findButton = (row: number, column: number) =>
    getClampedItem(getClampedItem(listRef.current?.children, row)?.querySelectorAll("button"), column);

  useLayoutEffect(() => {
    const { row, column, element } = focusRef.current;
    const tabStop = element?.isConnected ? element : findButton(row, column);
    listRef.current?.querySelectorAll<HTMLElement>("button[tabindex='0']").forEach((button) => (button.tabIndex = -1));
    if (tabStop) tabStop.tabIndex = 0;
    if (element && document.activeElement === document.body) tabStop?.focus({ preventScroll: true });
  });

  const recordFocus = ({ target }: Event) => {
    const element = target as HTMLButtonElement;
    const rows = [...(listRef.current?.children ?? [])];
    const row = rows.findIndex((each) => each.contains(element));
    if (row < 0) return;
    focusRef.current = { row, column: [...rows[row]!.querySelectorAll("button")].indexOf(element), element };
  };

  return {
    onFocusIn: recordFocus,
    onFocusOut({ target }: FocusEvent) {
      // If a render caused the blur, the layout effect has restored the focus before this timer fires.
      setTimeout(() => {
        const focus = focusRef.current;
        if (focus.element === target && !(target as Element).matches(":focus")) focus.element = null;
      });
    },
    onKeyDown(event: KeyboardEvent) {
      const offset = ARROW_OFFSETS[event.key];
      if (!offset) return;
      event.preventDefault();
      recordFocus(event);
      findButton(focusRef.current.row + offset[0], focusRef.current.column + offset[1])?.focus();
    },
  };
}
