"""Asks through every form of the real SDKs, once for each prompt in its arguments, and prints what it got."""

import json
import sys

import anthropic
import openai

SCHEMA = {"type": "object", "properties": {}}
gpt, claude = openai.OpenAI(max_retries=0), anthropic.Anthropic(max_retries=0)
azure = openai.AzureOpenAI(api_version="2024-10-21", max_retries=0)


def chat(messages, stream, client=gpt):
    asked = {"model": "small", "messages": messages}
    asked["tools"] = [{"type": "function", "function": {"name": "order", "parameters": SCHEMA}}]
    if stream:
        with client.chat.completions.stream(**asked) as events:
            message = events.get_final_completion().choices[0].message
    else:
        message = client.chat.completions.create(**asked).choices[0].message
    return message.tool_calls[0].function.arguments if message.tool_calls else message.content


def azure_chat(messages, stream):
    return chat(messages, stream, azure)


def responses(messages, stream):
    asked = {"model": "small", "input": messages}
    asked["tools"] = [{"type": "function", "name": "order", "parameters": SCHEMA}]
    if stream:
        with gpt.responses.stream(**asked) as events:
            deltas = "".join(event.delta for event in events if event.type.endswith(".delta"))
            response = events.get_final_response()
    else:
        response = gpt.responses.create(**asked)
    text = response.output_text or response.output[0].arguments
    assert not stream or deltas == text
    return text


def messages(messages, stream):
    asked = {"model": "small", "max_tokens": 9, "messages": messages}
    asked["tools"] = [{"name": "order", "input_schema": SCHEMA}]
    if stream:
        with claude.messages.stream(**asked) as events:
            block = events.get_final_message().content[0]
    else:
        block = claude.messages.create(**asked).content[0]
    return block.text if block.type == "text" else json.dumps(block.input)


got = {}
for prompt in sys.argv[1:]:
    for ask in (chat, azure_chat, responses, messages):
        for stream in (False, True):
            try:
                result = ask([{"role": "user", "content": prompt}], stream)
            except Exception as error:
                result = [type(error).__name__, getattr(error, "body", None)]
            got.setdefault(prompt.split()[0], []).append(result)
print(json.dumps(got))
