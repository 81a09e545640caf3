"""A cell's outputs, as they come back from a student's process, made into valid notebook JSON."""

from typing import Any

Output = dict[str, Any]


def read_outputs(reply: Any) -> list[Output]:
    return [_valid(output) for output in reply]


def printed(text: str) -> Output:
    return {"output_type": "stream", "name": "stdout", "text": text}


def error(name: str, message: str) -> Output:
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": [message]}


def shown(data: dict[str, str]) -> Output:
    return {"output_type": "display_data", "data": data, "metadata": {}}


def result(text: str) -> Output:
    return shown({"text/plain": text}) | {"output_type": "execute_result", "execution_count": None}


def _valid(output: Any) -> Output:
    match output:
        case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
            return printed(_text(text)) | {"name": name}
        case {"output_type": "error", "ename": name, "evalue": message, "traceback": list(lines)}:
            return error(_text(name), _text(message)) | {"traceback": list(map(_text, lines))}
        case {"output_type": "display_data" | "execute_result" as kind, "data": dict(data)}:
            # Forms that are not text, such as a widget's JSON, mean nothing without their kernel.
            texts = {
                _text(mime): _text(form) for mime, form in data.items() if isinstance(form, str)
            }
            base = result("") if kind == "execute_result" else shown({})
            return base | {"data": texts}
    raise ValueError("not an output")


def _text(value: object) -> str:
    return str(value).encode(errors="replace").decode()
