import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useRequest, useTrait } from "../shared/connection";
import { useTopicEdit } from "../shared/EditProvider";
import { formatNumber, formatPercent } from "../shared/format";

const WEIGHTS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, null]; // null makes the rule hard
const [COMPLETION_DEBOUNCE_MS, CHECK_DEBOUNCE_MS] = [60, 300];

export function RuleEditor({ revision }: { revision: number }) {
  const sendEdit = useTopicEdit();
  const textareaRef = useRef<HTMLTextAreaElement>(null);
  const [{ text, caret }, setDraft] = useState<{ text: string; caret: number | null }>({ text: "", caret: null });
  const [weightIndex, setWeightIndex] = useState(WEIGHTS.indexOf(5));
  const [optionIndex, setOptionIndex] = useState(0);
  const prefix = caret === null ? "" : text.slice(0, caret);
  const completions = useRequest("complete", prefix ? { before: prefix } : null, null, COMPLETION_DEBOUNCE_MS)?.result;
  const options = completions && caret !== null && prefix.endsWith(completions.typed) ? completions.options : [];
  const { result: check, error } =
    useRequest("check_rule", text.trim() ? { text } : null, revision, CHECK_DEBOUNCE_MS) ?? {};
  const [topic] = useTrait("topic");
  const templates = useRequest("rule_templates", { topic: topic ?? null }, revision)?.result ?? [];
  const weight = WEIGHTS[weightIndex] ?? null;

  useLayoutEffect(() => void (caret !== null && textareaRef.current?.setSelectionRange(caret, caret)), [text]);
  const updateDraft = (text: string, caret: number) => {
    setDraft({ text, caret });
    setOptionIndex(0);
  };
  const insertCompletion = (completion: string) => {
    const newPrefix = prefix.slice(0, prefix.length - completions!.typed.length) + completion;
    updateDraft(newPrefix + text.slice(caret!), newPrefix.length);
  };
  const addRule = async () => {
    if (!(await sendEdit("rule", text, weight)).error) setDraft({ text: "", caret: null });
  };
  const handleKeyDown = (event: KeyboardEvent) => {
    const option = options[optionIndex] ?? options[0];
    if (event.key === "Escape") setDraft({ text, caret: null });
    else if (option && (event.key === "Enter" || event.key === "Tab")) insertCompletion(option[0]);
    else if (option && event.key === "ArrowDown") setOptionIndex((optionIndex + 1) % options.length);
    else if (option && event.key === "ArrowUp") setOptionIndex((optionIndex + options.length - 1) % options.length);
    else if (event.key === "Enter" && text.trim()) addRule();
    else return;
    event.preventDefault();
  };
  const codePoints = [...text]; // Python's offsets count code points, not UTF-16 units

  return (
    <div class="kd-rule-editor">
      <select
        aria-label="Examples of rules"
        value=""
        onChange={({ currentTarget }) => {
          setDraft({ text: currentTarget.value, caret: null });
          currentTarget.value = "";
        }}
      >
        <option value="" hidden>
          Examples…
        </option>
        {templates.map(([template, english]) => (
          <option value={template}>{english}</option>
        ))}
      </select>
      <div class="kd-rule-field">
        <textarea
          ref={textareaRef}
          class="kd-code"
          aria-label="Rule"
          rows={1}
          spellcheck={false}
          placeholder={templates[0]?.[0]}
          value={text}
          onInput={({ currentTarget }) => updateDraft(currentTarget.value, currentTarget.selectionStart)}
          onKeyDown={handleKeyDown}
          onBlur={() => setDraft((draft) => ({ ...draft, caret: null }))}
        />
        {options.length > 0 && (
          <div class="kd-rule-completions" role="listbox" aria-label="Completions">
            {options.map(([completion, hint], index) => (
              <div
                role="option"
                aria-selected={index === optionIndex}
                onMouseDown={(event) => (event.preventDefault(), insertCompletion(completion))}
              >
                <span class="kd-code">{completion}</span> <span class="kd-hint">{hint}</span>
              </div>
            ))}
          </div>
        )}
      </div>
      <div class="kd-rule-controls">
        <label class="kd-slider" title="How strongly the model prefers to obey: 1 nudges, 5 mostly holds, hard insists">
          weight
          <input
            type="range"
            min={0}
            max={WEIGHTS.length - 1}
            value={weightIndex}
            aria-valuetext={String(weight ?? "hard")}
            onInput={(event) => setWeightIndex(event.currentTarget.valueAsNumber)}
          />
          <strong>{weight ?? "hard"}</strong>
        </label>
        <button
          class="kd-button kd-primary"
          aria-disabled={!check || "problem" in check}
          onClick={() => text.trim() && addRule()}
        >
          Add the rule
        </button>
      </div>
      <p class="kd-rule-check" role="status">
        {!check ? (
          <span class="kd-muted">
            {error?.message ??
              `Choose an example and change its words, or type: words, topics and columns are suggested. ${templates[0] ? `The grey rule says: ${templates[0][1]}` : ""}`}
          </span>
        ) : "problem" in check ? (
          options.length === 0 && (
            <>
              <span class="kd-code">
                {codePoints.slice(Math.max(check.start - 30, 0), check.start).join("")}
                <mark>{codePoints.slice(check.start, check.end).join("") || " "}</mark>
              </span>
              <span class="kd-negative">{check.problem}</span>
            </>
          )
        ) : (
          <>
            <strong title={check.symbols}>{check.english}</strong>
            {check.reason && <span class="kd-negative">{check.reason}</span>}
            {check.groundings > 0 && (
              <span class="kd-muted">
                Applies in {check.estimated && "about "}
                {formatNumber(Math.round(check.groundings))} {Math.round(check.groundings) === 1 ? "case" : "cases"}
                {check.satisfied !== null &&
                  `, ${formatPercent(Math.floor(check.satisfied * 1000) / 1000, 1)} satisfied now`}
                .{check.method === "map" && " It will switch the model to MAP, which is slower."}
              </span>
            )}
          </>
        )}
      </p>
    </div>
  );
}
