import { Button, Icon, IconButton, Menu } from "../shared/controls";
import { getDropProps } from "../shared/drag";
import { formatList } from "../shared/format";
import { formatTopicLabel } from "./types";
import type { Gestures } from "./useGestures";

/** The two drop zones, which are also buttons, and the other actions on the selected words. */
export function SelectionBar({ gestures }: { gestures: Gestures }) {
  const { selection, clearSelection, topics, dropWords, applyEdit } = gestures;
  const words = [...new Set(selection.map(({ word }) => word))];
  const renderDropZone = (kind: "new" | "remove", icon: "plus" | "trash", label: string) => (
    <button
      class="kd-drop-zone"
      {...getDropProps({ kind }, label)}
      aria-disabled={!words.length}
      onClick={() => dropWords(selection, { kind })}
    >
      <Icon name={icon} /> {label}
    </button>
  );
  const moveItems = topics.map((topic) => ({
    label: formatTopicLabel(topic),
    onSelect: () => dropWords(selection, { kind: "topic", id: topic.id }),
  }));
  const isSingleWord = words.length < 2;
  return (
    <footer>
      <div class="kd-drop-zones">
        {renderDropZone("new", "plus", "New topic")}
        {renderDropZone("remove", "trash", "Remove")}
      </div>
      <div class="kd-selection" role="group" aria-label="Selected words">
        {words.length ? (
          <>
            <strong>{formatList(words)}</strong>
            <Button
              label="Keep together"
              disabled={isSingleWord}
              onClick={() => applyEdit("keep_together", ...words)}
            />
            <Button label="Keep apart" disabled={isSingleWord} onClick={() => applyEdit("keep_apart", ...words)} />
            <Button label="Isolate" onClick={() => applyEdit("isolate", words)} />
            <Menu label="Move to" items={moveItems} />
            <IconButton icon="close" label="Clear the selection" onClick={clearSelection} />
          </>
        ) : (
          <span class="kd-hint">
            <span class="kd-word" data-mark="placed">
              placed by you
            </span>{" "}
            <span class="kd-word" data-mark="entered">
              new since the last edit
            </span>{" "}
            Keys: arrows, <kbd>Space</kbd> selects, <kbd>Enter</kbd> picks up
          </span>
        )}
      </div>
    </footer>
  );
}
