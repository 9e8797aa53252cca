import { useState } from "preact/hooks";
import { getDataVersion, useRequest } from "../shared/connection";
import { Icon, IconButton } from "../shared/controls";
import { useTopicEdit } from "../shared/EditProvider";
import { formatNumber, formatPercent, formatSigned } from "../shared/format";
import type { KnowledgeRow } from "../shared/protocol";
import { Passage } from "./Passage";
import { RuleEditor } from "./RuleEditor";
import { TopicLabel } from "./TopicLabel";
import type { PanelProps } from "./types";

const LOW_SATISFACTION = 0.8; // values below it are flagged
const SEARCH_DEBOUNCE_MS = 100;

/** One line with the newest knowledge and the last edit, which expands to a searchable list grouped by topic. */
export function KnowledgePanel({ snapshot, gestures }: PanelProps) {
  const { knowledge, effect, busy } = snapshot;
  const sendEdit = useTopicEdit();
  const [isEditorOpen, setIsEditorOpen] = useState(false);
  const [expandedKey, setExpandedKey] = useState<string | null>(null);
  const [isListOpen, setIsListOpen] = useState(false);
  const [query, setQuery] = useState("");
  const searchRequest = isListOpen && query.trim() ? { query } : null;
  const matches = useRequest("search_knowledge", searchRequest, getDataVersion(snapshot), SEARCH_DEBOUNCE_MS)?.result;
  const rows = (matches?.rows ?? knowledge).toReversed();
  const expandedRule = rows.find(({ key }) => key === expandedKey);
  const violations = useRequest(
    "broken",
    expandedRule ? { key: expandedRule.key } : null,
    getDataVersion(snapshot),
  )?.result;
  const hiddenCount = (matches?.total ?? snapshot.knowledge_count) - rows.length;
  const groups = [...gestures.topics.map(({ id }) => id), undefined]
    .map((id) => ({ id, groupRows: rows.filter(({ topic }) => topic === id) }))
    .filter(({ groupRows }) => groupRows.length);
  const renderItem = ({ key, label, satisfied, unmatched, rule, estimated }: KnowledgeRow) => (
    <li key={key} class="kd-knowledge-item">
      {rule ? (
        <button
          title="Show where this rule is broken"
          aria-expanded={key === expandedKey}
          onClick={() => setExpandedKey(key === expandedKey ? null : key)}
        >
          {label}
        </button>
      ) : (
        <span title={label}>{label}</span>
      )}
      {unmatched && <span class="kd-negative">matches nothing</span>}
      {satisfied !== null && (
        <span class={satisfied < LOW_SATISFACTION ? "kd-negative" : "kd-muted"} title="How far the model obeys">
          {satisfied < LOW_SATISFACTION && "only "}
          {estimated && "≈"}
          {formatPercent(Math.floor(satisfied * 100) / 100)}
        </span>
      )}
      <IconButton icon="close" label={`Retract ${label}`} onClick={() => sendEdit("retract", key)} />
    </li>
  );
  const retractedItems = effect?.retracted.map((label) => (
    <li class="kd-knowledge-item kd-retracted">
      <s>{label}</s> <span>retracted</span>
    </li>
  ));
  return (
    <section class="kd-knowledge" aria-label="Knowledge">
      <header>
        <button
          class="kd-disclosure"
          title="Search the knowledge, grouped by topic"
          aria-expanded={isListOpen}
          onClick={() => setIsListOpen(!isListOpen)}
        >
          <Icon name="next" /> Knowledge <span class="kd-muted">{formatNumber(snapshot.knowledge_count)}</span>
        </button>
        <IconButton
          icon="plus"
          label="Write a rule"
          pressed={isEditorOpen}
          onClick={() => setIsEditorOpen(!isEditorOpen)}
        >
          Rule
        </IconButton>
        {isListOpen ? (
          <input
            type="search"
            aria-label="Search the knowledge"
            placeholder="Search by word or topic…"
            value={query}
            onInput={(event) => setQuery(event.currentTarget.value)}
          />
        ) : (
          <ul class="kd-knowledge-list" aria-label="Newest knowledge" tabIndex={0}>
            {retractedItems}
            {!rows.length && <li class="kd-muted">What you tell the model is listed here, with how far it obeys.</li>}
            {rows.map(renderItem)}
          </ul>
        )}
        {effect && (
          <p class="kd-effect" aria-live="polite" aria-busy={busy}>
            <span class="kd-muted" title={effect.edit}>
              Last edit: {effect.edit}
            </span>
            <MetricDelta
              name="coherence"
              text={formatSigned(effect.coherence, 3)}
              hint="Mean NPMI of the topics' top ten words"
            />
            <MetricDelta name="fit" text={`${formatSigned(effect.fit * 100, 1)}%`} hint="Log-likelihood per token" />
          </p>
        )}
      </header>
      {isEditorOpen && <RuleEditor revision={snapshot.revision} />}
      {isListOpen && (
        <div class="kd-knowledge-groups">
          {!!retractedItems?.length && (
            <div>
              <h3>Retracted by the last edit</h3>
              <ul class="kd-knowledge-list">{retractedItems}</ul>
            </div>
          )}
          {groups.map(({ id, groupRows }) => (
            <div key={id ?? "general"}>
              <h3>{id === undefined ? "Across topics" : <TopicLabel id={id} gestures={gestures} />}</h3>
              <ul class="kd-knowledge-list">{groupRows.map(renderItem)}</ul>
            </div>
          ))}
          {!rows.length && <p class="kd-muted">{matches ? "No knowledge matches." : "No knowledge yet."}</p>}
          {hiddenCount > 0 && <p class="kd-muted">and {formatNumber(hiddenCount)} older: search to find them</p>}
        </div>
      )}
      {expandedRule && violations && (
        <div class="kd-violations" tabIndex={0}>
          <h3 class="kd-caption">
            {violations.length ? "Still broken at the words in bold" : "No passage breaks this rule"}
          </h3>
          {violations.map((excerpt) => (
            <Passage key={excerpt.row} excerpt={excerpt} topics={snapshot.topics} />
          ))}
        </div>
      )}
    </section>
  );
}

/** The change in a metric, coloured by the sign that `text` starts with. */
function MetricDelta({ name, text, hint }: { name: string; text: string; hint: string }) {
  return (
    <span title={hint}>
      {name} <strong class={text[0] === "+" ? "kd-positive" : text[0] === "−" ? "kd-negative" : ""}>{text}</strong>
    </span>
  );
}
