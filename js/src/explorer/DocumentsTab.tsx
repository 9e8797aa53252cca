import { useLayoutEffect, useState } from "preact/hooks";
import { getDataVersion, useRequest } from "../shared/connection";
import { Button, Icon, IconButton, Menu, Pager } from "../shared/controls";
import { getDragProps } from "../shared/drag";
import { formatCount, formatNumber, formatPercent } from "../shared/format";
import { UNCODED, type DocumentFilter, type ListedDocument } from "../shared/protocol";
import type { Gestures } from "../topic_table/useGestures";
import { formatCaption, Passage } from "./Passage";
import { TopicLabel } from "./TopicLabel";
import type { PanelProps } from "./types";
import type { DocumentActions } from "./useDocumentActions";

/** An empty filter lists the selected topic's documents. `isTopicOnly` restricts `word` to that topic. */
export type ListFilter = Omit<DocumentFilter, "topic"> & { isTopicOnly?: boolean };

interface Props extends PanelProps {
  actions: DocumentActions;
  filter: ListFilter;
  onFilterChange: (filter: ListFilter) => void;
}

function describeFilter({ changed, code, rows, query, word, topic }: DocumentFilter, gestures: Gestures) {
  if (code === UNCODED) return "without a code";
  if (code !== undefined) return `coded “${gestures.findTopic(code)?.name ?? `topic ${code}`}”`;
  if (changed) return "changed topic";
  if (rows) return "from the map";
  if (query) return `closest to “${query}”`;
  if (word) return `with “${word}”${topic === undefined ? "" : " in this topic"}`;
  return "with this main topic";
}

export function DocumentsTab({ snapshot, gestures, actions, filter, onFilterChange }: Props) {
  const { isTopicOnly, ...criteria } = filter;
  const isFiltered = Object.keys(criteria).length > 0;
  const request = isFiltered && !isTopicOnly ? criteria : { ...criteria, topic: gestures.selectedTopic.id };
  const requestKey = JSON.stringify(request);
  const [pageState, setPageState] = useState({ requestKey, page: 0 });
  const page = pageState.requestKey === requestKey ? pageState.page : 0;
  const reply = useRequest("documents", { ...request, page }, getDataVersion(snapshot));
  const isLoading = reply?.argumentsKey !== JSON.stringify({ ...request, page });
  const { result, error } = reply ?? {};
  useLayoutEffect(() => actions.panelRef.current?.scrollTo(0, 0), [requestKey, page]);

  const { selectedRows, label } = actions;
  const targets = selectedRows.length ? selectedRows : !isLoading && result?.total ? { listing: result.listing } : null;
  const targetText = selectedRows.length
    ? `${formatNumber(selectedRows.length)} selected`
    : `all ${formatNumber(result?.total ?? 0)}`;
  return (
    <div class="kd-documents">
      <header>
        <div class="kd-filters">
          <SearchField
            label="Documents with the word"
            placeholder="With the word…"
            value={filter.word ?? ""}
            onCommit={(word) => onFilterChange(word ? { word, isTopicOnly } : {})}
          />
          <SearchField
            label="Search by meaning"
            placeholder="Search by meaning…"
            value={filter.query ?? ""}
            onCommit={(query) => onFilterChange(query ? { query } : {})}
          />
        </div>
        <div class="kd-filters">
          <span class="kd-document-count" role="status">
            {isLoading
              ? "Loading…"
              : result && (
                  <>
                    <strong>{formatCount(result.total, "document")}</strong> {describeFilter(request, gestures)}
                  </>
                )}
          </span>
          {filter.word && (
            <label>
              <input
                type="checkbox"
                checked={!isTopicOnly}
                onChange={() => onFilterChange({ ...filter, isTopicOnly: !isTopicOnly })}
              />{" "}
              in any topic
            </label>
          )}
          {isFiltered && (
            <IconButton
              icon="close"
              label="Clear the filter"
              onClick={() => (actions.focusPanel(), onFilterChange({}))}
            />
          )}
        </div>
        <div class="kd-filters">
          <input
            placeholder="Label to tag with…"
            aria-label="Label"
            maxLength={200}
            value={label}
            onInput={(event) => actions.setLabel(event.currentTarget.value)}
          />
          <Button
            label={`Tag ${targetText}`}
            disabled={!targets || !label.trim()}
            title={label.trim() ? undefined : "Type a label first"}
            onClick={() => gestures.applyEdit("tag", targets!, label)}
          />
          {targets && <Menu label={`Assign ${targetText}`} items={actions.createMenuItems(targets)} />}
          {selectedRows.length > 0 && (
            <IconButton icon="close" label="Deselect documents" onClick={actions.clearSelection} />
          )}
        </div>
      </header>
      {error && !isLoading && <p class="kd-empty">{error.message}</p>}
      <div aria-busy={isLoading}>
        {result?.documents.map((document) => (
          <DocumentCard key={document.row} document={document} gestures={gestures} actions={actions} />
        ))}
      </div>
      {result && result.page_count > 1 && (
        <Pager
          page={result.page}
          hasNextPage={result.page + 1 < result.page_count}
          label={`page ${formatNumber(result.page + 1)} of ${formatNumber(result.page_count)}`}
          onChange={(page) => setPageState({ requestKey, page })}
        />
      )}
    </div>
  );
}

interface SearchFieldProps extends Record<"label" | "placeholder" | "value", string> {
  onCommit: (text: string) => void;
}

/** Calls `onCommit` on Enter or when it is emptied, and keeps uncommitted text across renders. */
function SearchField({ label, placeholder, value, onCommit }: SearchFieldProps) {
  const [draft, setDraft] = useState(value);
  useLayoutEffect(() => setDraft(value), [value]);
  return (
    <input
      type="search"
      aria-label={label}
      title={`${label}: type, then press Enter`}
      placeholder={placeholder}
      maxLength={500}
      value={draft}
      onInput={({ currentTarget: { value: text } }) => (setDraft(text), !text && value && onCommit(""))}
      onKeyDown={(event) => event.key === "Enter" && !event.isComposing && onCommit(draft.trim())}
    />
  );
}

interface CardProps {
  document: ListedDocument;
  gestures: Gestures;
  actions: DocumentActions;
}

/** Dragging a selected document drags the whole selection. */
function DocumentCard({ document, gestures, actions }: CardProps) {
  const { row, tags, example_of: exampleTopic, previous_topic: previousTopic } = document;
  const isSelected = actions.selectedRows.includes(row);
  const dragProps = getDragProps(actions.createPayload(isSelected ? actions.selectedRows : [row]), () =>
    actions.toggleRow(row),
  );
  const header = (
    <>
      <button
        class="kd-document-handle"
        title="Click to select; drag to a topic. Keys: Space selects, Enter picks up"
        aria-pressed={isSelected}
        {...dragProps}
        onKeyDown={(event) => (event.key === "Escape" ? actions.selectRows([]) : dragProps.onKeyDown(event))}
      >
        <Icon name={isSelected ? "check" : "grip"} />
        <span class="kd-hint">{formatCaption(document)}</span>
      </button>
      {document.similarity !== undefined && <span class="kd-muted">similarity {document.similarity.toFixed(2)}</span>}
      <IconButton
        icon="tag"
        label="Tag document"
        hint={actions.label || "type a label first"}
        disabled={!actions.label.trim()}
        onClick={() => gestures.applyEdit("tag", [row], actions.label)}
      />
      <IconButton
        icon="trash"
        label="Remove document"
        onClick={() => actions.dropDocuments([row], { kind: "remove" })}
      />
    </>
  );
  // On the text, touch scrolls the list and Alt selects characters.
  const startTextDrag = (event: PointerEvent) =>
    event.pointerType === "mouse" && !event.altKey && dragProps.onPointerDown(event);
  return (
    <Passage
      excerpt={document}
      topics={gestures.topics}
      highlightedTopicId={gestures.selectedTopic.id}
      header={header}
      isSelected={isSelected}
      onTextPointerDown={startTextDrag}
    >
      {previousTopic !== undefined && (
        <>
          <TopicLabel
            id={previousTopic}
            gestures={gestures}
            text={gestures.findTopic(previousTopic)?.name ?? `${previousTopic}`}
          />{" "}
          →{" "}
        </>
      )}
      <TopicLabel id={document.topic} gestures={gestures} />
      {document.topic !== null && (
        <span title="The main topic's share of this document">{formatPercent(document.share)}</span>
      )}
      {exampleTopic !== null && (
        <button
          class="kd-chip kd-example"
          aria-label="Release example"
          title={`An example of topic ${exampleTopic}. Click to release it`}
          onClick={() => (actions.focusPanel(), gestures.applyEdit("assign_documents", [row], null))}
        >
          example{exampleTopic !== document.topic && ` of ${exampleTopic}`} <Icon name="close" />
        </button>
      )}
      {tags.map((tag) => (
        <span class="kd-chip kd-tag" title={`Tag: ${tag}`}>
          <Icon name="tag" />
          <span>{tag}</span>
        </span>
      ))}
      {document.tag_count > tags.length && <span>+{formatCount(document.tag_count - tags.length, "tag")}</span>}
    </Passage>
  );
}
