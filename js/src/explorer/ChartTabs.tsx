import { Chart } from "../shared/Chart";
import { getDataVersion, useRequest } from "../shared/connection";
import { Button } from "../shared/controls";
import type { Gestures } from "../topic_table/useGestures";
import type { PanelProps } from "./types";

const createRowClickHandler = (gestures: Gestures) => (row: Record<string, unknown>) =>
  typeof row.topic === "number" && gestures.selectTopic(row.topic);

export function TopicMap({ snapshot, gestures }: PanelProps) {
  const rows = useRequest("map", {}, getDataVersion(snapshot))?.result;
  return (
    <>
      <p class="kd-muted">Topics with like words lie near each other. Click one to select it.</p>
      {rows && (
        <Chart template="places" rows={rows} label="Map of topics" onRowClick={createRowClickHandler(gestures)} />
      )}
    </>
  );
}

export function ChecksTab({ snapshot, gestures }: PanelProps) {
  const checks = useRequest("checks", {}, getDataVersion(snapshot))?.result;
  if (!checks) return null;
  return (
    <div class="kd-chart-tab">
      <h3 class="kd-caption">Suggested edits</h3>
      {!checks.suggestions.length && <p class="kd-muted">No twin topics, mixed topics or words that are everywhere.</p>}
      {checks.suggestions.map(([reason, method, args]) => (
        <p class="kd-suggestion" key={reason}>
          <span>{reason}</span>
          <Button label={method} disabled={snapshot.busy} onClick={() => gestures.applyEdit(method, ...args)} />
        </p>
      ))}
      <h3 class="kd-caption">Quality: up and to the right is better</h3>
      <Chart
        template="quality"
        rows={checks.rows}
        label="Coherence and exclusivity of each topic"
        onRowClick={createRowClickHandler(gestures)}
      />
    </div>
  );
}
