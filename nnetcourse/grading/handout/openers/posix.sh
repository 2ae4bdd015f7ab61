#!/bin/sh
# Abre el curso en JupyterLab. Los pasos están en LEEME.txt.

falla() {
    printf '%s\n' "$@" >&2
    if [ -t 0 ]; then
        printf '\nPulsa Intro para cerrar.' >&2
        read -r _
    fi
    exit 1
}

CDPATH='' cd -- "$(dirname -- "$0")" || exit
paquete="./@WHEEL@"
[ -f "$paquete" ] || falla "Faltan archivos del curso junto a este." \
    "Descomprime el zip entero, y abre este archivo desde la carpeta que se crea."

PATH="$PATH:$HOME/.local/bin"
command -v uv >/dev/null || falla "Falta uv, el programa que prepara Python y las bibliotecas del curso." \
    "Pega esta línea en una terminal, y después vuelve a abrir este archivo:" "" \
    "    curl -LsSf https://astral.sh/uv/install.sh | sh"

# Con --no-build, uv elige las últimas versiones que no hay que compilar en este ordenador.
curso() {
    uv tool run --no-build --python @PYTHON@ --from "$paquete" "$@"
}

if ! curso --offline python -P -m nnetcourse --version >/dev/null 2>&1; then
    echo "Preparando el curso. Solo esta vez hace falta internet, y puede tardar unos minutos."
    curso python -P -m nnetcourse --version ||
        falla "" "No se ha podido preparar el curso: la causa está arriba." \
            "Comprueba la conexión y el espacio en disco, y vuelve a abrir este archivo."
fi
curso --offline python -P -m nnetcourse lab "$@" || falla
