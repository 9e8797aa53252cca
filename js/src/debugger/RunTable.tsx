import { useEffect, useState } from "preact/hooks";
import { getDataVersion, useRequest } from "../shared/connection";
import { Button, IconButton, Menu, Pager, Swatch } from "../shared/controls";
import { getDragProps } from "../shared/drag";
import { useDebuggerEdit } from "../shared/EditProvider";
import { formatCount, formatNumber, formatPercent } from "../shared/format";
import type { DropTargetFor, Run, RunQuery, RunReference } from "../shared/protocol";
import { formatBugLabel, UNEXPLAINED_ID, type DebuggerSnapshot } from "./types";

/** `anchor` is the table index from which a Shift-click extends the selection. */
type RunSelection = Omit<RunReference, "query"> & { anchor?: number };

const EMPTY_SELECTION: RunSelection = { rows: [] };
const COLUMNS = { run: "Run", outcome: "Outcome", bug: "Bug", confidence: "Sure", usage: "Usage", events: "Events" };
const OUTCOME_SYMBOLS: Record<string, string> = { crashed: "✕", successful: "✓", unknown: "?", "set aside": "–" };
const OUTCOME_CLASSES: Record<string, string> = { crashed: "kd-negative", successful: "kd-positive" };
const compactFormat = new Intl.NumberFormat("en", { notation: "compact" });

interface Props {
  snapshot: DebuggerSnapshot;
  query: RunQuery;
  onQueryChange: (query: RunQuery) => void;
  onSelectBug: (id: number) => void;
  onShowTraceback: (row: number) => void;
}

export function RunTable({ snapshot, query, onQueryChange, onSelectBug, onShowTraceback }: Props) {
  const sendEdit = useDebuggerEdit();
  const [page, setPage] = useState(0);
  const [selection, setSelection] = useState(EMPTY_SELECTION);
  const table = useRequest("runs", { query, page }, getDataVersion(snapshot))?.result;
  const clearSelection = () => setSelection(EMPTY_SELECTION);
  useEffect(() => (setPage(0), clearSelection()), [JSON.stringify(query)]);
  // Regrouping can reorder the table, which invalidates `span` and `anchor`.
  useEffect(
    () => setSelection(({ rows, span }) => (span ? EMPTY_SELECTION : { rows })),
    [snapshot.revision, snapshot.sweep],
  );

  const { rows, span, excludedRows = [], anchor } = selection;
  const selectedRuns = { ...selection, query };
  const selectedCount = (span ? span[1] - span[0] + 1 : 0) - excludedRows.length + rows.length;
  const isInSpan = (index: number) => !!span && index >= span[0] && index <= span[1];
  const updateQuery = (change: RunQuery) => onQueryChange({ ...query, ...change });
  const selectRun = (row: number, index: number, shouldExtend: boolean) => {
    if (shouldExtend && anchor !== undefined)
      return setSelection({ rows: [], span: [Math.min(anchor, index), Math.max(anchor, index)], anchor });
    const toggleRow = (list: number[]) => (list.includes(row) ? list.filter((other) => other !== row) : [...list, row]);
    const change = isInSpan(index) ? { excludedRows: toggleRow(excludedRows) } : { rows: toggleRow(rows) };
    setSelection({ ...selection, ...change, anchor: index });
    onShowTraceback(row);
  };
  /** Clear the selection, send the edit, and select the bug that it creates, if any. */
  const applyEdit: typeof sendEdit = async (method, ...args) => {
    clearSelection();
    const reply = await sendEdit(method, ...args);
    if (typeof reply.result === "number") onSelectBug(reply.result);
    return reply;
  };
  const dropRuns = (runs: RunReference, target: DropTargetFor<"runs">) =>
    target.kind === "new" ? applyEdit("create", runs) : applyEdit("assign", runs, target.id);
  const bugItems = [
    ...snapshot.bugs.map((bug) => ({
      label: formatBugLabel(bug),
      onSelect: () => applyEdit("assign", selectedRuns, bug.id),
    })),
    { label: "A new bug", onSelect: () => applyEdit("create", selectedRuns) },
    { label: "Let the model decide", onSelect: () => applyEdit("assign", selectedRuns, null) },
  ];

  const renderRun = ({ row, run: runId, outcome, ...run }: Run, index: number) => {
    const isSelected = isInSpan(index) ? !excludedRows.includes(row) : rows.includes(row);
    const bug = snapshot.bugs.find(({ id }) => id === run.bug);
    const dragProps = getDragProps(
      {
        kind: "runs",
        label: isSelected && selectedCount > 1 ? formatCount(selectedCount, "run") : runId,
        onDrop: (target) => dropRuns(isSelected ? selectedRuns : { rows: [row], query }, target),
      },
      (event) => {
        selectRun(row, index, event.shiftKey);
        if (bug) onSelectBug(bug.id);
      },
    );
    return (
      <tr key={row} data-run={runId} data-selected={isSelected}>
        <td>
          <button class="kd-run kd-code" title={runId} aria-pressed={isSelected} {...dragProps}>
            <bdi>{runId}</bdi>
          </button>
        </td>
        <td class={OUTCOME_CLASSES[outcome] ?? "kd-muted"}>
          {OUTCOME_SYMBOLS[outcome]} {outcome}
        </td>
        <td>
          {bug && (
            <>
              <Swatch colour={bug.colour} /> {formatBugLabel(bug)}
            </>
          )}
          {!bug && outcome === "crashed" && snapshot.unexplained?.pending === false && (
            <span class="kd-muted" title="unexplained">
              unexplained
            </span>
          )}
        </td>
        <td data-column="confidence">{run.held ? "held" : run.confidence !== null && formatPercent(run.confidence)}</td>
        <td data-column="usage" title="The usage topic that takes most of this run">
          {run.usage}
        </td>
        <td data-column="events" title={formatNumber(run.events)}>
          {compactFormat.format(run.events)}
        </td>
      </tr>
    );
  };

  return (
    <section class="kd-run-table" aria-label="Runs">
      <div class="kd-filters">
        <input
          type="search"
          placeholder="Filter runs (* for anything)"
          aria-label="Filter runs"
          value={query.text ?? ""}
          onInput={(event) => updateQuery({ text: event.currentTarget.value })}
        />
        <select
          aria-label="Outcome"
          value={query.outcome ?? ""}
          onChange={(event) => updateQuery({ outcome: event.currentTarget.value })}
        >
          <option value="">any outcome</option>
          {Object.keys(OUTCOME_SYMBOLS).map((outcome) => (
            <option>{outcome}</option>
          ))}
        </select>
        <select
          aria-label="Bug"
          value={query.bug ?? ""}
          onChange={({ currentTarget: { value } }) => updateQuery({ bug: value ? Number(value) : null })}
        >
          <option value="">any bug</option>
          {snapshot.bugs.map((bug) => (
            <option value={bug.id}>{formatBugLabel(bug)}</option>
          ))}
          {snapshot.unexplained && <option value={UNEXPLAINED_ID}>unexplained</option>}
        </select>
      </div>
      <table>
        <thead>
          <tr>
            {Object.entries(COLUMNS).map(([column, label]) => (
              <th
                data-column={column}
                aria-sort={query.sort === column ? (query.falling ? "descending" : "ascending") : undefined}
              >
                <button onClick={() => updateQuery({ sort: column, falling: query.sort === column && !query.falling })}>
                  {label}
                  {query.sort === column && (query.falling ? " ↓" : " ↑")}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{table?.runs.map((run, offset) => renderRun(run, table.first + offset))}</tbody>
      </table>
      {table && (
        <footer>
          <button class="kd-link" onClick={() => table.total && setSelection({ rows: [], span: [0, table.total - 1] })}>
            Select all {formatNumber(table.total)}
          </button>
          <Pager
            page={table.page}
            hasNextPage={table.first + table.runs.length < table.total}
            label={[Math.min(table.first + 1, table.total), table.first + table.runs.length]
              .map(formatNumber)
              .join("–")}
            onChange={setPage}
          />
        </footer>
      )}
      <div class="kd-selection" role="group" aria-label="Selected runs">
        {selectedCount ? (
          <>
            <strong>{formatCount(selectedCount, "run")}</strong>
            <Button label="Crashed" onClick={() => applyEdit("tag", selectedRuns, "crashed")} />
            <Button label="Successful" onClick={() => applyEdit("tag", selectedRuns, "successful")} />
            <Button label="Unknown" onClick={() => applyEdit("tag", selectedRuns, "unknown")} />
            <Button label="Set aside" onClick={() => applyEdit("tag", selectedRuns, null)} />
            {(snapshot.bugs.length > 0 || snapshot.unexplained) && <Menu label="Bug" items={bugItems} />}
            <IconButton icon="close" label="Clear the selection" onClick={clearSelection} />
          </>
        ) : (
          <span class="kd-hint">Click runs to tag them, with Shift for a range. Drag a run onto its bug.</span>
        )}
      </div>
    </section>
  );
}
