"""A server on the official Python SDK, which declares prompts and resources that it does not have."""

from typing import Literal

from mcp.server.fastmcp import Context, FastMCP, Image
from mcp.types import SamplingMessage, TextContent
from pydantic import BaseModel

server = FastMCP("python-server", instructions="Ask before purging.", log_level="CRITICAL")


class Person(BaseModel):
    name: str


class Parcel(BaseModel):
    recipient: Person
    speed: Literal["slow", "fast"] = "slow"
    note: str | None = None


@server.tool()
def ship(parcel: Parcel) -> Parcel:
    """Ships a parcel."""
    return parcel


@server.tool()
def power(base: int, exponent: int) -> int:
    return base**exponent


@server.tool()
def picture() -> Image:
    """Draws a picture."""
    return Image(data=b"\x89PNG", format="png")


@server.tool()
def crash() -> None:
    """Raises an exception."""
    raise ValueError("It broke")


@server.tool()
async def purge(context: Context) -> str:
    """Asks the user, the model and the client, reporting as it goes."""
    await context.info("Starting")
    await context.report_progress(1, 2, "Asking")
    user = await context.elicit("Who is purging?", Person)
    prompt = SamplingMessage(role="user", content=TextContent(type="text", text="Name a city."))
    model = await context.session.create_message([prompt], max_tokens=10)
    client = await context.session.list_roots()
    return f"{user.data.name} purged {client.roots[0].uri} in {model.content.text}"


server.run()
