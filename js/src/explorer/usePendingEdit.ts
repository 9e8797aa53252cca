import { useState } from "preact/hooks";
import type { CommandError } from "../shared/protocol";

type Outcome = { revision: number; error?: CommandError };

/** Allows one edit at a time: `isCurrent` is false from `submitEdit` until `reply` reflects that edit. */
export function usePendingEdit(reply: Outcome | null) {
  const [editRevision, setEditRevision] = useState(0); // Infinity until the edit's reply arrives
  const isCurrent = !!reply && reply.revision >= editRevision;

  /** Resolves with whether the edit was sent and accepted. */
  const submitEdit = async (sendEdit: () => Promise<Outcome>) => {
    if (!isCurrent) return false;
    setEditRevision(Infinity);
    const { error, revision } = await sendEdit();
    // An edit without effect keeps the revision, so `reply` is current again at once.
    setEditRevision(error ? 0 : revision);
    return !error;
  };
  return { isCurrent, submitEdit };
}

/** Props for a container whose content changes at each edit: a double click or a held Enter acts only once. */
export const IGNORE_REPEATS = {
  onClickCapture: (event: MouseEvent) => event.detail > 1 && event.stopPropagation(),
  onKeyDownCapture: (event: KeyboardEvent) => {
    if (!event.repeat || event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
  },
};
