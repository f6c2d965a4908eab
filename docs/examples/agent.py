"""An agent of the OpenAI Agents SDK that books. `pip install openai-agents`, then:

python agent.py barber.toml http://127.0.0.1:8080/v1 my-model
"""

import asyncio
import os
import sys
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    OpenAIChatCompletionsModel,
    RunConfig,
    Runner,
    ToolsToFinalOutputResult,
)
from openai import AsyncOpenAI

from booking import Bot, Business
from booking.contrib.llm import Tools


async def answer(bot: Bot, model: OpenAIChatCompletionsModel, customer_id: str, text: str) -> str:
    tools = Tools(bot, customer_id, text)

    def wrapped(name: str, description: str, parameters: dict[str, Any]) -> FunctionTool:
        async def call(_: object, arguments: str) -> str:
            return await tools.call(name, arguments)

        return FunctionTool(name, description, parameters, call, strict_json_schema=False)

    def until_the_bot_replies(*_: object) -> ToolsToFinalOutputResult:
        return ToolsToFinalOutputResult(is_final_output=bool(tools.result), final_output="")

    agent = Agent(
        name="Receptionist",
        instructions=f"You take bookings for {bot.name}. It is {bot.clock():%A %F %R} UTC.",
        model=model,
        tools=[wrapped(**each["function"]) for each in tools.definitions],
        tool_use_behavior=until_the_bot_replies,
    )
    history: list[Any] = []
    for each in await bot.desk.transcript(customer_id, 6):
        history.append({"role": "user", "content": each.text})
        history.append({"role": "assistant", "content": each.reply.text if each.reply else ""})
    history.append({"role": "user", "content": text})
    run = await Runner.run(agent, history, run_config=RunConfig(tracing_disabled=True))
    result = tools.result or await tools.respond(str(run.final_output))
    return result.reply.text if result.reply else ""  # unchanged: a yes will be a yes to it


async def main(file: str, url: str, name: str) -> None:
    client = AsyncOpenAI(base_url=url, api_key=os.environ.get("BOOKING_MODEL_KEY", "none"))
    async with client, Bot("sqlite:///booking.db", Business.load(file)) as bot:
        for line in sys.stdin:
            print(await answer(bot, OpenAIChatCompletionsModel(name, client), "me", line.strip()))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
