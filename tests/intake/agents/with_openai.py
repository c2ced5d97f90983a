import json
import sqlite3

import shop
from openai import OpenAI


def solve(question):
    client, messages = OpenAI(base_url=shop.URL, api_key="unused"), [{"role": "user", "content": question}]
    while True:
        reply = client.chat.completions.create(model="asked-model", messages=messages).choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            return messages
        for call in reply.tool_calls:
            try:
                result = shop.run_sql(**json.loads(call.function.arguments))
            except sqlite3.Error as error:
                result = f"Error: {error}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


if __name__ == "__main__":
    from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor

    shop.export_spans()
    shop.export_events()
    OpenAIInstrumentor().instrument()
    solve(shop.question())
