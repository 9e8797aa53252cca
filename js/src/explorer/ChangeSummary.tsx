import { useRequest } from "../shared/connection";
import { formatCount } from "../shared/format";
import type { ExplorerSnapshot } from "./types";

/** How many other documents the last answer, drag or description moved, once sampling has settled. */
export function ChangeSummary({ snapshot, onList }: { snapshot: ExplorerSnapshot; onList: () => void }) {
  const { tracked_edit: edit, revision } = snapshot;
  const reply = useRequest("changed_count", edit?.settled ? {} : null, revision);
  const count = edit?.settled && reply && reply.revision >= revision ? reply.result : undefined;
  return (
    <p class="kd-change-summary" role="status">
      {edit && (
        <>
          <span class="kd-hint" title={edit.label}>
            {edit.label}
          </span>
          {count === undefined ? (
            <span class="kd-muted">Updating the other documents…</span>
          ) : count ? (
            <button class="kd-link" title="List them" onClick={onList}>
              {formatCount(count, "other document")} changed topic
            </button>
          ) : (
            <span>No other document changed topic</span>
          )}
        </>
      )}
    </p>
  );
}
