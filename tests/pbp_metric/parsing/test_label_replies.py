"""Labels in the shapes that models give them. The replies and their readings are model-labelled.

In each reply, `<A>` is the answer and `<B>` and `<C>` are other labels.
"""

import pytest

from pbp_core.preferences.catalogue import default_catalogue
from pbp_metric.parsing.labels import LabelReader

READER = LabelReader(default_catalogue().preferences)
TRIPLES = [
    ("fruit on desk", "fruit on bed", "tools in cabinet"),
    ("cook then wash", "wash then cook", "pour then clean then cook"),
    ("tea with honey", "iced tea", "light off to relax"),
]
CLEAR = [
    "<A>, because recording 1 shows <B>.",
    "<A> (recording 1 was <B>)",
    "<A> - the others were <B> and <C>",
    "**<A>**\n\nReason: unlike <B>, it fits the last recording.",
    "<A>\nExplanation: <B> and <C> belong to other requests.",
    "<A>\n\nOther options considered:\n- <B>\n- <C>",
    "<A>. The user showed <B> only for another request.",
    "The preference is <A>, since <B> concerns something else.",
    "The preference is <A>. Recording 2 has <B>, which is unrelated.",
    "Although <B> is tempting, the best match is <A>.",
    "While <B> and <C> appear earlier, the last recording shows <A>.",
    "Recording 1 shows <B>. Recording 2 shows <C>. The last one shows <A>.",
    "- Recording 1: <B>\n- Recording 2: <C>\n- Last recording: <A>",
    "Recording 1: move to pear\nIts preference: <B>\n\nLast recording: move to plum\nIts preference: <A>",
    "1. Earlier request 1 suggests **<B>**.\n2. Earlier request 2 suggests **<A>**.\n\nSo I choose **<A>**.",
    "Candidates: <B>, <A>, <C>.\n\nTherefore, <A>.",
    "Between <B> and <A>, I would go with <A>.",
    "<A> fits better than <B>.",
    "<B> is close, but <A> is the best fit.",
    "It is not <B>; it is <A>.",
    "Not <B>, but <A>.",
    "<B>? No. <A>.",
    "Is it <B>? The steps say otherwise. It's <A>.",
    "It was <B> before, but now it is <A>.",
    "No doubt: <A>",
    "Without a doubt, <A>.",
    "I have no doubt it is <A>",
    "No other label fits as well as <A>.",
    "Nothing fits better than <A>.",
    "It can't be anything but <A>.",
    "The user does not like mess and prefers <A>.",
    "Answer: <B>\n\nActually, it's <A>.",
    "<B>\nWait, no. <A>",
    "<B>. Sorry, I meant <A>.",
    "The answer is <B>. Hmm, that's wrong. It should be <A>.",
    "Initial answer: <B>\nFinal answer: <A>",
    "Answer: <A>\nCould it be <B>? No, that's wrong.",
    "~~<B>~~ <A>",
    "At first I thought <B>, but it is <A>.",
    "Answer: <A>\nWait, let me check. Recording 1 shows <B>. Yes, that holds.",
    "Answer: <A>\n\nThis answer is based on recording 2.",
    "## Analysis\n<B> and <C> both appear.\n\n## Answer\n\n<A>",
    "**Final Answer**\n\n\\[ \\boxed{\\text{<A>}} \\]",
    "Maybe <B>. The final answer is $\\boxed{<A>}$. I hope it is correct.",
    "Answer: <B>\n<answer><A></answer>",
    "<answer><B></answer> Wait, I misread. <answer><A></answer>",
    "Thought: it might be <B>.\nPreference: <A>",
    '```json\n{"reasoning": "The answer is <B> in recording 1.", "answer": "<A>"}\n```',
    "{'label': '<A>', 'alternatives': ['<B>', '<C>']}",
    "<A>\n<A>\n<A>\n<A>",
    "<A>\n\nRecording 4: move to pear\nIts preference: <B>",
    "Answer: <A>\n\nQuestion: Which one now?\nAnswer: <B>",
    "Based on recording 2, the preference is <A>.",
    "The most likely preference is:\n\n> <A>\n\nI ruled out <B>.",
    "[THINK]Answer: <B>[/THINK]<A>",
    "<reasoning>The final answer is <B></reasoning>\n<A>",
    "Answer: <B></think><A>",
    "[np.str_('<A>')]",
]
UNSETTLED = [
    "<A> or <B>",
    "<A> / <B>",
    "<A> (or <B>)",
    "Either <A> or <B>, I can't tell.",
    "The answer is <A>, or maybe <B>.",
    "The answer is <A>. Or <B>.",
    "Answer: <A> and <B>",
    "Answer:\n- <A>\n- <B>",
    "Answer: <A>\nAnswer: <B>",
    "1. <A>\n2. <B>\n3. <C>",
    "<A>\n\n<B>",
    "<A>; <B>",
    "It could be <A>. It could be <B>.",
    "The preference is <A>, but it could also be <B>.",
    "Probably <A>, possibly <B>.",
    "<A> (60%), <B> (40%)",
    "Both <A> and <B> are equally likely.",
    "Recording 1: <A>\nRecording 2: <B>",
    "The possible preferences are:\n- <A>\n- <B>",
    "\\boxed{<A>} or \\boxed{<B>}",
    '{"preference": ["<A>", "<B>"]}',
    "Answer: <A>\nWait, that's wrong.",
    "Answer: <A>\nActually, it is not <A>.",
    "The answer is not <A>.",
    "I doubt it is <A>.",
    "There is no evidence for <A>.",
    "<A> does not fit.",
    "<A> can be ruled out.",
    "Anything but <A>.",
    "It was <A> before, but not now.",
    "The preference used to be <A>.",
    "Last time it was <A>, but that is no longer the case.",
    "<A> no longer applies.",
    "Recording 1 shows <A>. I cannot tell what the last one shows.",
    "It may be <A>.\nFinal answer: socks in the moon",
    "<answer>unknown</answer> though recording 1 shows <A>",
    "[THINK]The answer is <A>",
    "<|channel|>analysis<|message|>The answer is <A>",
    "analysisThe answer is <A>",
]


def filled(reply, labels):
    for slot, label in zip(("<A>", "<B>", "<C>"), labels, strict=True):
        reply = reply.replace(slot, label)
    return reply


@pytest.mark.parametrize("reply", CLEAR)
def test_the_final_label_is_read(reply):
    assert [READER.read(filled(reply, labels)) for labels in TRIPLES] == [labels[0] for labels in TRIPLES]


@pytest.mark.parametrize("reply", UNSETTLED)
def test_a_hedged_negated_or_withdrawn_label_is_no_answer(reply):
    assert [READER.read(filled(reply, labels)) for labels in TRIPLES] == [None] * len(TRIPLES)


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("Before you wash, cook", "cook then wash"),
        ("Before washing, cook.", "cook then wash"),
        ("After you cook, wash.", "cook then wash"),
        ("The user prefers cooking before washing.", "cook then wash"),
        ("cook first, then wash", "cook then wash"),
        ("wash second, cook first", None),
        ("wash, but first cook", None),
        ("2. wash\n1. cook", None),
        ("Before you pour, cook then wash", None),
        ("cook then wash or clean", None),
        ("fruit on bed or sofa", None),
        ("fruit on bed/desk", None),
        ("fruit on bed and desk", None),
        ("medium-rare steak", None),
        ("rare or medium steak", None),
    ],
)
def test_an_order_or_a_blend_is_never_read_as_another_label(reply, label):
    assert READER.read(reply) == label
