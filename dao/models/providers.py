"""Picks the client that agent.yaml asks for."""

from dao.config.loader import LoadedAgent
from dao.models.protocol import Model
from dao.models.retries import Outage
from dao.models.scripted import ScriptedModel


def open_model(agent: LoadedAgent, outage: Outage | None = None) -> Model:
    assert agent.config.model is not None
    if script := agent.config.model.script:
        return ScriptedModel(agent.folder / script)
    # The SDK is slow to import, and a scripted run doesn't need it.
    from dao.models.openai_chat import OpenAIChat

    return OpenAIChat(agent.config.model, agent.redactor, outage)
