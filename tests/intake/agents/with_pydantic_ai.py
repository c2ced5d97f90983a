import sqlite3

import shop
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

agent = Agent(OpenAIChatModel("asked-model", provider=OpenAIProvider(base_url=shop.URL, api_key="unused")))


@agent.tool_plain
def run_sql(sql: str) -> str:
    try:
        return shop.run_sql(sql)
    except sqlite3.Error as error:
        raise ModelRetry(str(error)) from None


def solve(question):
    return agent.run_sync(question)


if __name__ == "__main__":
    shop.export_spans()
    Agent.instrument_all()
    solve(shop.question())
