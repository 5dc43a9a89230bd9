"""The SQL probe. The database itself refuses any write, whatever the query calls."""

import json
from datetime import date, time
from decimal import Decimal
from hashlib import sha256
from pathlib import Path

from pydantic import JsonValue
from sqlalchemy import NullPool, create_engine, make_url
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from .errors import LiveFailure

_READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
    "sqlite": "PRAGMA query_only = ON",
}


def select(address: str, query: str) -> JsonValue:
    """Blocks. Raises LiveFailure."""
    try:
        # An option in the URL could switch transactions off, and their guard with them.
        url = make_url(address).difference_update_query(["autocommit", "isolation_level"])
        if (guard := _READ_ONLY.get(url.get_backend_name())) is None:
            raise LiveFailure(
                f"afterwrite cannot make a {url.get_backend_name()} connection read-only. "
                f"It can with {', '.join(_READ_ONLY)}; for others, write a command probe"
            )
        if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
            raise LiveFailure(f"{url.database} does not exist")  # connecting would create it
        with create_engine(url, poolclass=NullPool).connect() as connection:
            connection.exec_driver_sql(guard)
            result = connection.execution_options(no_parameters=True).exec_driver_sql(query)
            columns = list(result.keys())
            if len(set(columns)) < len(columns):
                raise LiveFailure("two of its columns have the same name")
            rows = [dict(zip(columns, row, strict=True)) for row in result]
    except ImportError as error:
        raise LiveFailure(
            f"the driver {error.name} is not installed beside afterwrite. For PostgreSQL, "
            'pip install "afterwrite[postgresql]" and begin the URL with postgresql+pg8000://'
        ) from error
    except (SQLAlchemyError, OSError, ValueError) as error:
        raise LiveFailure(str(error.orig if isinstance(error, DBAPIError) else error)) from error
    return json.loads(json.dumps(rows, default=_plain), parse_constant=str)


def _plain(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return f"[SHA-256 {sha256(value.tobytes() if isinstance(value, memoryview) else value).hexdigest()}]"
    return f"{value:f}" if isinstance(value, Decimal) else str(value)
