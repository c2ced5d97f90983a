import shop
from openinference.instrumentation.smolagents import SmolagentsInstrumentor
from smolagents import OpenAIServerModel, ToolCallingAgent, tool

SmolagentsInstrumentor().instrument(tracer_provider=shop.export_spans())
model = OpenAIServerModel("asked-model", api_base=shop.URL, api_key="unused")
ToolCallingAgent([tool(shop.run_sql)], model, verbosity_level=-1).run(shop.question())
