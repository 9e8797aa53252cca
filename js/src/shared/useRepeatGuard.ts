import { useRef } from "preact/hooks";

const NAVIGATION_KEYS = /^(Tab|Arrow.*)$/;

/** Once a click or key press has called `recordEdit`, `guardProps` discard its double click or auto-repeat. */
export function useRepeatGuard() {
  const hasEditedRef = useRef(false);
  const filterEvent = (event: Event, isRepeat: boolean) => {
    hasEditedRef.current &&= isRepeat;
    if (!hasEditedRef.current) return;
    event.preventDefault();
    event.stopPropagation();
  };
  return {
    recordEdit: () => (hasEditedRef.current = true),
    guardProps: {
      onMouseDownCapture: (event: MouseEvent) => filterEvent(event, event.detail > 1),
      // A click that a key or the end of a drag causes belongs to the press that is already recorded.
      onClickCapture: (event: MouseEvent) => event.detail > 1 && filterEvent(event, true),
      onKeyDownCapture: (event: KeyboardEvent) => filterEvent(event, event.repeat && !NAVIGATION_KEYS.test(event.key)),
    },
  };
}
