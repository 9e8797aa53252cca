import { useRef, useState } from "preact/hooks";
import type { MenuItem } from "../shared/controls";
import { formatCount } from "../shared/format";
import type { DocumentReference, DragPayload, DropTargetFor } from "../shared/protocol";
import { formatTopicLabel } from "../topic_table/types";
import { PENDING_TOPIC_ID, type Gestures } from "../topic_table/useGestures";

export type DocumentActions = ReturnType<typeof useDocumentActions>;

/** The selected documents and the tag label, which persist across tabs and topics, and the edits of documents. */
export function useDocumentActions({ topics, applyEdit }: Gestures) {
  const panelRef = useRef<HTMLDivElement>(null);
  const [selectedRows, selectRows] = useState<number[]>([]);
  const [label, setLabel] = useState("");

  /** Call before the focused control is removed; otherwise the next key would not reach the widget. */
  const focusPanel = () => panelRef.current?.focus({ preventScroll: true });
  const clearSelection = () => (focusPanel(), selectRows([]));
  const toggleRow = (row: number) =>
    selectRows((rows) => (rows.includes(row) ? rows.filter((other) => other !== row) : [...rows, row]));

  const dropDocuments = async (documents: DocumentReference, target: DropTargetFor<"documents">) => {
    focusPanel();
    const { error } = await (target.kind === "remove"
      ? applyEdit("remove_documents", documents)
      : target.kind === "new"
        ? applyEdit("create_from_documents", documents)
        : applyEdit("assign_documents", documents, target.id));
    if (!error && Array.isArray(documents)) selectRows((rows) => rows.filter((row) => !documents.includes(row)));
  };

  const createPayload = (rows: number[]): DragPayload => ({
    kind: "documents",
    label: formatCount(rows.length, "document"),
    onDrop: (target) => dropDocuments(rows, target),
  });

  const createMenuItems = (documents: DocumentReference): MenuItem[] => [
    { label: "New topic", onSelect: () => dropDocuments(documents, { kind: "new" }) },
    ...topics
      .filter(({ id }) => id !== PENDING_TOPIC_ID)
      .map((topic) => ({
        label: formatTopicLabel(topic),
        onSelect: () => dropDocuments(documents, { kind: "topic", id: topic.id }),
      })),
  ];

  return {
    panelRef,
    focusPanel,
    selectedRows,
    selectRows,
    clearSelection,
    toggleRow,
    label,
    setLabel,
    dropDocuments,
    createPayload,
    createMenuItems,
  };
}
