"""The `text` API as a FastAPI service would offer it: llama-server's tokens, passed on as raw events."""

import json
import os

import httpx
from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

app = FastAPI()


class Request(BaseModel):
    prompt: str


async def events(prompt: str, tokens: int):
    body = {
        "messages": [{"role": "user", "content": prompt}],
        "stream": True,
        "temperature": 0,
        "max_tokens": tokens,
        "ignore_eos": True,
    }
    async with httpx.AsyncClient(timeout=None, trust_env=False) as client:
        async with client.stream("POST", os.environ["UPSTREAM"] + "/chat/completions", json=body) as response:
            async for line in response.aiter_lines():
                if line.startswith("data: {") and (text := json.loads(line[6:])["choices"][0]["delta"].get("content")):
                    yield "".join(f"data: {part}\n" for part in text.split("\n")) + "\n"
    yield "data: [DONE]\n\n"


@app.post("/summarize/")
def summarize(request: Request, tokens: int):
    return StreamingResponse(events(request.prompt, tokens), media_type="text/event-stream")
