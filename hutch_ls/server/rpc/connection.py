"""JSON-RPC through pygls, on threads: a handler answers at once or returns a `Future`."""

import json
import logging
import re
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from typing import Any, cast

from cattrs import Converter
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, JsonRPCProtocol, JsonRPCRequestMessage
from pygls.server import JsonRPCServer

from hutch_ls.link import wire
from hutch_ls.link.explain import explain
from hutch_ls.model.errors import HutchError
from hutch_ls.server.rpc.streams import Frame, Outbox
from hutch_ls.server.rpc.uris import without_lone_surrogates

_CODES = {
    "usage": types.ErrorCodes.InvalidParams,
    "bad-message": types.ErrorCodes.ParseError,
    "bad-request": types.ErrorCodes.InvalidRequest,
    "too-large": types.ErrorCodes.InvalidRequest,
    "not-initialized": types.ErrorCodes.ServerNotInitialized,
}
_ID = rb'"id"\s*:\s*(\d{1,18}|"[\w.:-]{1,100}")'
_ID_AT_AN_END = (
    rb'^\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*' + _ID,
    _ID + rb'(?:\s*,\s*"\w+"\s*:\s*"[^"]*")*\s*\}\s*$',
)


def connect(outbox: Outbox) -> "Connection":
    # pygls logs whole messages, and those hold the contents of files.
    logging.getLogger("pygls").setLevel(logging.CRITICAL + 1)
    connection = cast(Connection, JsonRPCServer(Connection, _converter).protocol)
    connection.outbox = outbox
    return connection


class Connection(JsonRPCProtocol):
    outbox: Outbox
    closed = False
    admit: Callable[[str], None]
    """Raises if the method may not be called now."""
    on_error: Callable[[HutchError], None]
    """Hears of failures that no response can carry."""

    def on(self, method: str, handler: Callable[[Any], object]) -> None:
        """The handler gets lsprotocol's type for a standard method, and plain JSON for any other."""
        self.fm.add_builtin_feature(method, partial(self._run, handler))

    def receive(self, frame: Frame) -> None:
        message = None
        try:
            wire.check_size(frame.size)
            message = wire.parse(frame.body)
            self._dispatch(message)
        except Exception as error:
            self._refuse(message, frame, explain(error))

    def ask(self, method: str, params: object, timeout: float | None) -> Any:
        """The client's answer as plain JSON; None if it fails or gives none in time."""
        future = self.request(method, params)
        try:
            return future.result(timeout)
        except (TimeoutError, CancelledError, JsonRpcException):
            future.cancel()
            return None

    def request(self, method: str, params: object = None) -> Future[Any]:
        future = self.send_request(method, params)
        if self.closed:
            future.cancel()
        return future

    def stop_asking(self) -> None:
        """No more answers will be read."""
        self.closed = True
        for future in list(self._request_futures.values()):
            future.cancel()

    def _dispatch(self, message: Any) -> None:
        match message:
            case {"method": str(method)} if "id" not in message:
                self.admit(method)
                self.handle_message(JsonRPCNotification(method, self.VERSION, self._params(method, message)))
            case {"method": str(method), "id": int() | str() as id}:
                self.admit(method)
                self.handle_message(
                    JsonRPCRequestMessage(id, method, self.VERSION, self._params(method, message))
                )
            case {"id": int() | str() as id} if "method" not in message and message.keys() & {
                "result",
                "error",
            }:
                self._handle_response(id, message.get("result"), _client_error(message.get("error")))
            case {"id": None, "error": _}:
                pass
            case _:
                raise HutchError("bad-request", "A message is not JSON-RPC.", "Mend its sender.")

    def _params(self, method: str, message: dict[str, Any]) -> object:
        shape: Any = types.METHOD_TO_TYPES.get(method, (None, None, None))[2]
        if shape is None or (method not in self.fm.builtin_features and method != types.CANCEL_REQUEST):
            return message.get("params")
        try:
            return self._converter.structure(message.get("params") or {}, shape)
        except Exception:
            raise HutchError(
                "usage", f"The params of {method} are malformed.", "Mend their sender."
            ) from None

    def _refuse(self, message: object, frame: Frame, error: HutchError) -> None:
        id = message.get("id") if isinstance(message, dict) else _guess_id(frame.body)
        is_notification = isinstance(message, dict) and "id" not in message and "method" in message
        if not is_notification:
            self._reply(id if isinstance(id, int | str) else None, error=_response_error(error))
        if is_notification or (id is None and error.kind == "too-large"):
            self.on_error(error)

    def _run(self, handler: Callable[[Any], object], params: object) -> object:
        try:
            return handler(params)
        except Exception as error:
            if self.msg_id is not None:
                raise
            self.on_error(explain(error))
            return None

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        self._request_futures.pop(msg_id, None)
        if future.cancelled():
            self._reply(msg_id, error={"code": types.LSPErrorCodes.RequestCancelled, "message": "Cancelled."})
        elif error := future.exception():
            self._reply(msg_id, error=_response_error(explain(error)))
        elif isinstance(result := future.result(), Future):
            self._request_futures[msg_id] = result
            result.add_done_callback(partial(self._send_handler_result, msg_id=msg_id))
        else:
            self._reply(msg_id, result=result)

    def _reply(self, id: int | str | None, **answer: object) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": id, **answer})

    def _send_data(self, data: Any) -> None:
        text = json.dumps(
            data,
            default=self._serialize_message,
            ensure_ascii=False,
            check_circular=False,
            separators=(",", ":"),
        )
        try:
            self.outbox.put(text.encode())
        except UnicodeEncodeError:
            self.outbox.put(json.dumps(without_lone_surrogates(json.loads(text))).encode())


def _converter() -> Converter:
    converter = converters.get_converter()
    converter.register_structure_hook(str, _exactly_a_string)
    for envelope in (JsonRPCNotification, JsonRPCRequestMessage):
        converter.register_unstructure_hook(envelope, _envelope)
    return converter


def _exactly_a_string(value: object, _: object) -> str:
    """By default, a document whose text is null would come to hold the word None."""
    if not isinstance(value, str):
        raise TypeError("not a string")
    return value


def _envelope(message: object) -> dict[str, object]:
    present = ((key, getattr(message, key, None)) for key in ("jsonrpc", "id", "method", "params"))
    return {key: value for key, value in present if value is not None}


def _client_error(error: object) -> types.ResponseError | None:
    match error:
        case None:
            return None
        case {"code": types.ErrorCodes.MethodNotFound}:
            return types.ResponseError(types.ErrorCodes.MethodNotFound, "The client has no such method.")
    return types.ResponseError(types.LSPErrorCodes.RequestFailed, "The client refused.")


def _response_error(error: HutchError) -> dict[str, object]:
    code = _CODES.get(error.kind, types.LSPErrorCodes.RequestFailed)
    return {"code": code, "message": f"{error.message} {error.hint}".strip(), "data": error.to_json()}


def _guess_id(body: bytes) -> object:
    """The id of a request that could not be parsed, so that its sender is not left waiting."""
    found = re.search(_ID_AT_AN_END[0], body[:1000]) or re.search(_ID_AT_AN_END[1], body[-1000:])
    with suppress(ValueError):
        return found and json.loads(found[1])
    return None
