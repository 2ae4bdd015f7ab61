@echo off
setlocal DisableDelayedExpansion
chcp 65001 >nul
rem Abre el curso en JupyterLab. Los pasos, en LEEME.txt.

pushd "%~dp0"
set "paquete=.\@WHEEL@"
if not exist "%paquete%" goto sin_extraer

set "PATH=%PATH%;%USERPROFILE%\.local\bin;%LOCALAPPDATA%\Microsoft\WinGet\Links"
uv --version >nul 2>nul
if not "%errorlevel%"=="0" goto sin_uv

rem En un ordenador ARM faltan bibliotecas ya compiladas, y Windows ejecuta las de x86_64.
set "opciones=--no-build --python cpython-@PYTHON@-windows-x86_64-none --from %paquete%"
uv tool run --offline %opciones% python -P -m nnetcourse --version >nul 2>nul
if "%errorlevel%"=="0" goto abrir
echo Preparando el curso. Solo esta vez hace falta internet, y puede tardar unos minutos.
uv tool run %opciones% python -P -m nnetcourse --version
if not "%errorlevel%"=="0" goto sin_preparar

:abrir
uv tool run --offline %opciones% python -P -m nnetcourse lab %*
if not "%errorlevel%"=="0" goto falla
popd
exit /b 0

:sin_extraer
echo Faltan archivos del curso junto a este: parece que lo has abierto dentro del zip.
echo Pulsa el zip con el botón derecho, elige «Extraer todo», y abre este archivo desde la carpeta que se crea.
goto falla

:sin_uv
echo Falta uv, el programa que prepara Python y las bibliotecas del curso.
echo Pega esta línea en PowerShell, y después vuelve a abrir este archivo:
echo.
echo     winget install --id=astral-sh.uv -e
goto falla

:sin_preparar
echo.
echo No se ha podido preparar el curso: la causa está arriba.
echo Comprueba la conexión y el espacio en disco, y vuelve a abrir este archivo.

:falla
echo.
popd
pause
exit /b 1
