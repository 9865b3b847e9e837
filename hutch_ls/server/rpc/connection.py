"""pygls's `LanguageServer`, on threads: a handler answers at once or returns a `Future`."""

import json
import logging
import re
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from typing import Any

import attrs
from cattrs import Converter
from lsprotocol import converters, types
from pygls.exceptions import FeatureRequestError, JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    JsonRPCResponseMessage,
    LanguageServerProtocol,
)

from hutch_ls import __version__
from hutch_ls.link import wire
from hutch_ls.link.explain import explain
from hutch_ls.model.errors import HutchError
from hutch_ls.server.rpc.streams import Frame, Outbox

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
_ENVELOPES = (JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage, types.ResponseErrorMessage)


class Connection(LanguageServer):
    protocol: "_Protocol"
    admit: Callable[[str], None]
    """Raises if the method may not be called now."""
    on_error: Callable[[HutchError], None]
    """Hears of failures that no response can carry."""

    def __init__(self, outbox: Outbox) -> None:
        # pygls logs whole messages, and those hold the contents of files.
        logging.getLogger("pygls").setLevel(logging.CRITICAL + 1)
        self.converter = _converter()
        super().__init__(
            "hutch-ls", __version__, protocol_cls=_Protocol, converter_factory=lambda: self.converter
        )
        self.outbox = outbox
        self.protocol.set_writer(outbox, include_headers=False)
        # pygls's own handlers would keep a second copy of each document, and cancel events at `shutdown`.
        self.protocol.fm.builtin_features.clear()

    def on(self, method: str, handler: Callable[[Any], object]) -> None:
        """The handler gets lsprotocol's type for a standard method, and plain JSON for any other."""
        self.feature(method)(partial(self._run, handler))

    def receive(self, frame: Frame) -> None:
        """In place of `start_io`, which has no limits and leaves a malformed request unanswered."""
        message = None
        try:
            wire.check_size(frame.size)
            message = wire.parse(frame.body)
            self.protocol.handle_message(self._structure(message))
        except Exception as error:
            self._refuse(message, frame, explain(error))

    def report_server_error(self, error: Exception, source: object) -> None:
        if source is not FeatureRequestError:
            self.on_error(explain(error))

    def _structure(self, message: Any) -> Any:
        match message:
            case {"method": str(method)} if "id" not in message:
                return JsonRPCNotification(method, "2.0", self._params(method, message))
            case {"method": str(method), "id": int() | str() as id}:
                return JsonRPCRequestMessage(id, method, "2.0", self._params(method, message))
            case {"id": None, "error": error}:
                return types.ResponseErrorMessage(None, _client_error(error))
            case {"id": int() | str() as id} if "method" not in message:
                if message.get("error") is not None:
                    return types.ResponseErrorMessage(id, _client_error(message["error"]))
                if message.keys() & {"result", "error"}:
                    return JsonRPCResponseMessage(id, "2.0", message.get("result"))
        raise HutchError("bad-request", "A message is not JSON-RPC.", "Mend its sender.")

    def _params(self, method: str, message: dict[str, Any]) -> object:
        self.admit(method)
        shape: Any = types.METHOD_TO_TYPES.get(method, (None, None, None))[2]
        if shape is None or (method not in self.protocol.fm.features and method != types.CANCEL_REQUEST):
            return message.get("params")
        try:
            params = self.converter.structure(message.get("params") or {}, shape)
            if method == types.CANCEL_REQUEST:
                hash(params.id)  # lsprotocol lets any value through, and pygls looks it up.
            return params
        except Exception:
            raise HutchError(
                "usage", f"The params of {method} are malformed.", "Mend their sender."
            ) from None

    def _refuse(self, message: object, frame: Frame, error: HutchError) -> None:
        id = message.get("id") if isinstance(message, dict) else _guess_id(frame.body)
        is_notification = isinstance(message, dict) and "id" not in message and "method" in message
        if not is_notification:
            self.protocol.send_error(id if isinstance(id, int | str) else None, error)
        if is_notification or (id is None and error.kind == "too-large"):
            self.on_error(error)

    def _run(self, handler: Callable[[Any], object], params: object) -> object:
        try:
            return handler(params)
        except Exception as error:
            if self.protocol.msg_id is not None:
                raise
            self.on_error(explain(error))
            return None


def answer_of(request: Future[Any], timeout: float | None) -> Any:
    """The client's answer as plain JSON; None if it fails or gives none in time."""
    try:
        return request.result(timeout)
    except (TimeoutError, CancelledError, JsonRpcException):
        request.cancel()
        return None


class _Protocol(LanguageServerProtocol):
    """The only code that touches pygls's private members. Each use says why no public one serves."""

    _is_closed = False

    def send_request(self, *args: Any, **kwargs: Any) -> Future[Any]:
        future = super().send_request(*args, **kwargs)
        if self._is_closed:
            future.cancel()
        return future

    def stop_asking(self) -> None:
        """No more answers will be read. pygls cancels what is pending only at `shutdown`."""
        self._is_closed = True
        for future in list(self._request_futures.values()):
            future.cancel()

    def send_error(self, id: Any, error: HutchError) -> None:
        """pygls has no public way to answer a message that reached no handler."""
        code = _CODES.get(error.kind, types.LSPErrorCodes.RequestFailed)
        message = f"{error.message} {error.hint}".strip()
        self._send_response(id, error=types.ResponseError(code, message, error.to_json()))

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        """Waits for a handler's `Future`.

        pygls's threaded and async handlers do not serve: they can see edits that came after their message,
        and an async one answers "cancelled" for a restore that goes on.
        """
        if future.cancelled():
            super()._send_handler_result(future, msg_id=msg_id)
        elif error := future.exception():
            self._request_futures.pop(msg_id, None)
            self.send_error(msg_id, explain(error))
        elif isinstance(result := future.result(), Future):
            self._request_futures[msg_id] = result
            result.add_done_callback(partial(self._send_handler_result, msg_id=msg_id))
        else:
            super()._send_handler_result(future, msg_id=msg_id)


def _converter() -> Converter:
    converter = converters.get_converter()
    converter.register_structure_hook(str, _exactly_a_string)
    # What these carry is JSON already, and can be too large to copy.
    for envelope in _ENVELOPES:
        converter.register_unstructure_hook(envelope, partial(attrs.asdict, recurse=False))
    return converter


def _exactly_a_string(value: object, _: object) -> str:
    """By default, a document whose text is null would come to hold the word None."""
    if not isinstance(value, str):
        raise TypeError("not a string")
    return value


def _client_error(error: object) -> types.ResponseError:
    match error:
        case {"code": types.ErrorCodes.MethodNotFound}:
            return types.ResponseError(types.ErrorCodes.MethodNotFound, "The client has no such method.")
    return types.ResponseError(types.LSPErrorCodes.RequestFailed, "The client refused.")


def _guess_id(body: bytes) -> object:
    """The id of a request that could not be parsed, so that its sender is not left waiting."""
    found = re.search(_ID_AT_AN_END[0], body[:1000]) or re.search(_ID_AT_AN_END[1], body[-1000:])
    with suppress(ValueError):
        return found and json.loads(found[1])
    return None
