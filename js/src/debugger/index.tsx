import { useEffect, useState } from "preact/hooks";
import { useSnapshot } from "../shared/connection";
import { Icon, IconButton, Swatch } from "../shared/controls";
import { createWidget } from "../shared/createWidget";
import { getDragProps, getDropProps } from "../shared/drag";
import { EditProvider, useDebuggerEdit } from "../shared/EditProvider";
import { formatCount, formatNumber, formatPercent } from "../shared/format";
import type { RunQuery } from "../shared/protocol";
import { CopyButton, Toolbar } from "../shared/Toolbar";
import { BugPanel } from "./BugPanel";
import { ExceptionList, Traceback } from "./failures";
import { RunTable } from "./RunTable";
import { formatBugLabel, UNEXPLAINED_ID, type Bug, type DebuggerSnapshot, type Unexplained } from "./types";

function Debugger() {
  const snapshot = useSnapshot<DebuggerSnapshot>();
  const sendEdit = useDebuggerEdit();
  const [selectedBugId, setSelectedBugId] = useState<number | null>(null);
  const [query, setQuery] = useState<RunQuery>({});
  const [tracebackRow, setTracebackRow] = useState<number | null>(null);
  const { bugs, unexplained } = snapshot;
  const cardIds = [...bugs.map(({ id }) => id), ...(unexplained ? [UNEXPLAINED_ID] : [])];
  const selectedId = cardIds.find((id) => id === selectedBugId) ?? cardIds[0];
  const selectedBug = bugs.find(({ id }) => id === selectedId);
  const isFilterObsolete = typeof query.bug === "number" && !cardIds.includes(query.bug);
  useEffect(() => void (isFilterObsolete && setQuery((current) => ({ ...current, bug: null }))), [isFilterObsolete]);
  const selectCard = (id: number) => {
    setSelectedBugId(id);
    setTracebackRow(null);
    // The unexplained runs have no suspects, so their card lists them instead.
    if (id === UNEXPLAINED_ID) setQuery({ bug: id });
    else if (query.bug === UNEXPLAINED_ID) setQuery({ ...query, bug: null });
  };
  const outcomeCounts = Object.entries(snapshot.tags).map(([outcome, count]) => `${formatNumber(count)} ${outcome}`);
  return (
    <>
      <Toolbar snapshot={snapshot}>
        <span class="kd-muted">{outcomeCounts.join(" · ")}</span>
        <span class="kd-spacer kd-status" role="status">
          {snapshot.busy && "Grouping the failures…"}
        </span>
        <CopyButton command="report" label="Copy report" />
      </Toolbar>
      {snapshot.notes.map((note) => (
        <p class="kd-note">{note}</p>
      ))}
      {cardIds.length > 0 && (
        <div class="kd-bugs" role="group" aria-label="Bugs">
          {snapshot.bugs.map((bug) => (
            <BugCard key={bug.id} bug={bug} selected={bug === selectedBug} onSelect={selectCard} />
          ))}
          {unexplained && (
            <UnexplainedCard group={unexplained} selected={!selectedBug} onSelect={() => selectCard(UNEXPLAINED_ID)} />
          )}
          <div class="kd-drop-zones">
            <div class="kd-drop-zone" {...getDropProps({ kind: "new" }, "New bug")}>
              <Icon name="plus" /> Drop runs: new bug
            </div>
            <div class="kd-drop-zone" {...getDropProps({ kind: "dismiss" }, "Dismiss")}>
              <Icon name="trash" /> Drop a suspect: dismiss
            </div>
          </div>
        </div>
      )}
      <div class="kd-debugger-columns">
        <RunTable
          snapshot={snapshot}
          query={query}
          onQueryChange={setQuery}
          onSelectBug={setSelectedBugId}
          onShowTraceback={setTracebackRow}
        />
        <div>
          {tracebackRow !== null && <Traceback row={tracebackRow} onClose={() => setTracebackRow(null)} />}
          {selectedBug ? (
            <BugPanel
              key={selectedBug.id}
              snapshot={snapshot}
              bug={selectedBug}
              onFindRun={(text) => setQuery({ text })}
              onShowTraceback={setTracebackRow}
            />
          ) : unexplained ? (
            <section class="kd-unexplained" aria-label="Unexplained runs">
              <p class="kd-muted">
                {unexplained.pending
                  ? "These runs failed, and have not been grouped since the last edit."
                  : "These runs failed, but match no bug's signature or have no coverage. Drag one onto a bug, or start a new bug with it."}
              </p>
              <ExceptionList exceptions={unexplained.exceptions} onShow={setTracebackRow} />
            </section>
          ) : (
            <UsageTopics snapshot={snapshot} />
          )}
        </div>
      </div>
      {snapshot.judgements.length > 0 && (
        <section class="kd-knowledge" aria-label="What you said of predicates">
          <ul>
            {snapshot.judgements.map(({ column, label }) => (
              <li class="kd-knowledge-item" key={column}>
                <span>{label}</span>
                <IconButton icon="close" label={`Retract ${label}`} onClick={() => sendEdit("reinstate", { column })} />
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

function BugCard({ bug, selected, onSelect }: { bug: Bug; selected: boolean; onSelect: (id: number) => void }) {
  const sendEdit = useDebuggerEdit();
  const label = formatBugLabel(bug);
  const top = bug.suspects[0];
  const mergeInto = ({ id }: { id: number }) => (onSelect(id), sendEdit("merge", id, bug.id));
  const dragProps = getDragProps(
    { kind: "bug", label: `merge ${label}`, canDrop: ({ id }) => id !== bug.id, onDrop: mergeInto },
    () => onSelect(bug.id),
  );
  return (
    <button
      class="kd-bug-card"
      data-bug={bug.id}
      aria-current={selected}
      style={{ "--kd-topic-colour": bug.colour }}
      {...getDropProps({ kind: "bug", id: bug.id }, label)}
      {...dragProps}
    >
      <span>
        <Swatch colour={bug.colour} /> <strong>{label}</strong>
      </span>
      <span class="kd-muted">
        {formatCount(bug.runs, "run")} · {formatPercent(bug.confidence)} sure
      </span>
      <CardException exceptions={bug.exceptions} />
      <span class="kd-code kd-truncate-start">
        <bdi>{top?.file && top.line ? `${top.file}:${top.line}` : top?.predicate}</bdi>
      </span>
    </button>
  );
}

function UnexplainedCard({
  group,
  selected,
  onSelect,
}: {
  group: Unexplained;
  selected: boolean;
  onSelect: () => void;
}) {
  return (
    <button class="kd-bug-card" data-unexplained aria-current={selected} onClick={onSelect}>
      <span>
        <strong>{group.pending ? "not grouped yet" : "unexplained"}</strong>
      </span>
      <span class="kd-muted">{formatCount(group.runs, "run")}</span>
      <CardException exceptions={group.exceptions} />
    </button>
  );
}

/** The most frequent exception of a group. */
function CardException({ exceptions }: Pick<Bug, "exceptions">) {
  const title = exceptions.map(({ label, count }) => `${formatNumber(count)} × ${label}`).join("\n");
  return exceptions[0] ? (
    <span class="kd-card-exception" title={title}>
      {exceptions[0].label}
    </span>
  ) : null;
}

function UsageTopics({ snapshot }: { snapshot: DebuggerSnapshot }) {
  return (
    <section class="kd-usage" aria-label="Usage topics">
      <h3 class="kd-caption">Usage topics: what the program ordinarily does</h3>
      {snapshot.usage.map(({ usage: id, share, predicates }) => (
        <p key={id}>
          <span class="kd-id">{id}</span> <span class="kd-share">{formatPercent(share)}</span>
          <span class="kd-hint kd-code" title={predicates.join("\n")}>
            {predicates.join("  ")}
          </span>
        </p>
      ))}
    </section>
  );
}

export default createWidget(() => (
  <EditProvider>
    <Debugger />
  </EditProvider>
));
