"""Follows attribute access, and simple classes that consist only of attributes and methods."""

import ast

from gate.policy.analyzers.python import methods
from gate.policy.analyzers.python.calls import Calls
from gate.policy.analyzers.python.dynamic_code import is_internal
from gate.policy.analyzers.python.library import FACTORY
from gate.policy.analyzers.python.values import (
    ABSENT,
    ANYTHING,
    CALL_TOOL,
    CallArguments,
    Fields,
    Function,
    Named,
    Partial,
    Property,
    ScriptObject,
    Value,
    constant,
    either,
    field_of,
    present,
    texts_of,
)
from gate.policy.arguments import UNKNOWN

_RECORD_MAKERS = [[(Named(name),)] for name in ("dataclasses.dataclass", "typing.NamedTuple")]
_REORDERING = frozenset({"ClassVar", "InitVar", "KW_ONLY", "init", "kw_only"})


class Objects(Calls):
    def attribute(self, holder: Value, name: str) -> Value:
        if name == CALL_TOOL.name and not all(isinstance(option, ScriptObject) for option in holder):
            return (CALL_TOOL,)
        return ANYTHING if name == "__name__" else either(*(self._attribute(option, name) for option in holder))

    def _attribute(self, option: object, name: str) -> Value:
        if isinstance(option, Named) and option != CALL_TOOL:
            return (Named(f"{option.name}.{name}"),)
        if option is UNKNOWN and "_" in name and name not in self.sandbox.own_names and self.toolbox.functions(name):
            # This may be a tool's function, as in `retry(client.update_history)`. A name without an underscore is more
            # likely to be a field of a result.
            return (Named(f".{name}"),)
        if not isinstance(option, ScriptObject) or (option.of_class and not self.contents(option.of_class.attributes)):
            self.escape((option,))
            return (CALL_TOOL,) if name == CALL_TOOL.name else ANYTHING
        own = methods.item_of(self, (option.attributes,), constant(name))
        if ABSENT not in own or not option.of_class:
            return present(own) or ANYTHING
        shared = present(methods.item_of(self, (option.of_class.attributes,), constant(name)))
        if not (shared or present(own)):
            # The attribute may be inherited, like a named tuple's `_asdict`.
            self.escape((option,))
        return either(present(own), *(self._bound(each, option) for each in shared)) or ANYTHING

    def _bound(self, member: object, instance: ScriptObject) -> Value:
        if isinstance(member, Property):
            return self.call(member.function, CallArguments(((instance,),)))
        return (Partial((member,), CallArguments(((instance,),))) if isinstance(member, Function) else member,)

    def attribute_set(self, holder: Value, name: str, value: Value) -> None:
        self.escape(tuple(option for option in holder if not isinstance(option, ScriptObject)))
        boxes = tuple(option.attributes if isinstance(option, ScriptObject) else None for option in holder)
        methods.item_set(self, boxes, constant(name), value)

    def new_class(self, node: ast.ClassDef, makers: list[Value], members: dict[str, Value]) -> Value:
        """Returns the class, or an unknown value if it is not simple.

        `makers` are its decorators, bases and keywords.
        """
        is_dataclass = makers in _RECORD_MAKERS
        has_hooks = any(is_internal(name) and name not in ("__call__", "__repr__", "__str__") for name in members)
        if has_hooks or (makers and not is_dataclass) or not _is_plain(node):
            self.escape(either(*members.values(), *makers))
            return ANYTHING
        annotated = [each.target for each in node.body if isinstance(each, ast.AnnAssign)]
        fields = tuple(each.id for each in annotated if isinstance(each, ast.Name)) if is_dataclass else None
        [attributes] = self.box(Fields({constant(name)[0]: value for name, value in members.items()}))
        return (ScriptObject(attributes, is_class=True, fields=fields),)

    def _call_method(self, holder: Value, option: object, name: str, given: CallArguments) -> Value:
        if not isinstance(option, ScriptObject):
            return super()._call_method(holder, option, name, given)
        method = self._attribute(option, name)
        return self.call(method, given) if len(holder) == 1 else self.interleave(lambda: self.call(method, given))

    def _call(self, callee: object, given: CallArguments) -> Value:
        if callee == Named("getattr"):
            return self._getattr(given)
        if not isinstance(callee, ScriptObject):
            return super()._call(callee, given)
        members = self.contents(callee.attributes)
        if not (callee.is_class and isinstance(members, Fields)):
            return self.call(self._attribute(callee, "__call__"), given)
        has_init = constant("__init__")[0] in members.known
        known = {} if has_init else self._dataclass_fields(callee, members, given)
        instance = ScriptObject(self.box(Fields(known))[0], callee)
        if has_init:
            self.call(self._attribute(instance, "__init__"), given)
        return (instance,)

    def _dataclass_fields(self, of_class: ScriptObject, defaults: Fields, given: CallArguments) -> dict[object, Value]:
        known: dict[object, Value] = {}
        for index, name in enumerate(of_class.fields or ()):
            [key] = constant(name)
            named = field_of(given.named, key)
            default = present(field_of(defaults, key)) if ABSENT in named else ()
            default = either(*(self._fresh(option) for option in default))
            is_placed = index < len(given.positional)
            known[key] = given.at(index) if is_placed else either(present(named), given.more, default) or ANYTHING
        return known

    def _fresh(self, default: object) -> Value:
        is_factory = isinstance(default, Partial) and default.callee == (FACTORY,)
        return (
            self.call(default.given.at(0), CallArguments())
            if isinstance(default, Partial) and is_factory
            else (default,)
        )

    def _getattr(self, given: CallArguments) -> Value:
        names = texts_of(given.at(1))
        if not names or any(map(is_internal, names)):
            self.doubts.append("it uses getattr")
            return self.call_unknown(given.everything)
        return either(*(self.attribute(given.at(0), name) for name in names), given.at(2))


def _is_plain(node: ast.ClassDef) -> bool:
    """Whether the class is free of anything that changes how methods are called or how arguments map to fields."""
    for member in node.body:
        if any(ast.unparse(each) not in ("staticmethod", "property") for each in getattr(member, "decorator_list", ())):
            return False
        parts = ast.walk(member) if isinstance(member, ast.AnnAssign | ast.Assign) else ()
        words = {getattr(part, field, None) for part in parts for field in ("id", "attr", "arg")}
        if words & (_REORDERING | {"property", "classmethod"}):
            return False
    return True
