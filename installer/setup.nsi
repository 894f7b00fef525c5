; The per-user setup program. build.py defines VERSION, BUNDLE, OUT, KILOBYTES and COMPRESSOR.

Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID ${COMPRESSOR}

!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh
!include WinVer.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\pumpdiag"
!define START '"$INSTDIR\runtime\pythonw.exe"'
!define START_ARGUMENTS "-I -m pumpdiag"
!define STILL_RUNNING 3
!define FOLDER_IN_USE 4
!define WINDOWS_TOO_OLD 5
; Windows 10 version 1809, which Qt needs.
!define OLDEST_BUILD 17763

Name "pumpdiag ${VERSION}"
BrandingText "pumpdiag ${VERSION}"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\pumpdiag"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!define MUI_ICON "${BUNDLE}/pumpdiag.ico"
!define MUI_UNICON "${BUNDLE}/pumpdiag.ico"
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION StartPumpdiag
!define MUI_UNCONFIRMPAGE_TEXT_TOP "pumpdiag will be removed. Your projects and reports will stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows will not open a loaded library for writing. Going on would leave half a program.
!macro WaitUntilClosed
  ${DoWhile} ${FileExists} "$INSTDIR\runtime\python311.dll"
    ClearErrors
    FileOpen $0 "$INSTDIR\runtime\python311.dll" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "pumpdiag is running. Close it, then retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel ${STILL_RUNNING}
      Quit
    ${EndIf}
  ${Loop}
!macroend

; By name, never the whole folder: someone may have saved a project in it.
!macro RemoveProgram
  RMDir /r "$INSTDIR\runtime"
  Delete "$INSTDIR\bin\pumpdiag.cmd"
  RMDir "$INSTDIR\bin"
  Delete "$INSTDIR\Start pumpdiag.cmd"
  Delete "$INSTDIR\CONTENTS.txt"
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
!macroend

!macro EditPath ACTION
  ExecWait '${START} -I "$INSTDIR\runtime\user_path.py" ${ACTION} "$INSTDIR\bin"' $0
  ${If} $0 != 0
    MessageBox MB_OK "Your PATH could not be changed (${ACTION} $INSTDIR\bin)." /SD IDOK
  ${EndIf}
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

Function .onInit
  ${IfNot} ${AtLeastBuild} ${OLDEST_BUILD}
    MessageBox MB_OK|MB_ICONSTOP "pumpdiag needs Windows 10 version 1809 or later. Nothing was changed." /SD IDOK
    SetErrorLevel ${WINDOWS_TOO_OLD}
    Quit
  ${EndIf}
FunctionEnd

Function StartPumpdiag
  Exec '${START} ${START_ARGUMENTS}'
FunctionEnd

Section
  !insertmacro WaitUntilClosed
  ${If} ${FileExists} "$INSTDIR\pumpdiag.ico"
    !insertmacro RemoveProgram
  ${ElseIf} ${FileExists} "$INSTDIR\runtime\*.*"
    MessageBox MB_OK "$INSTDIR holds another program. Choose an empty folder." /SD IDOK
    SetErrorLevel ${FOLDER_IN_USE}
    Quit
  ${EndIf}

  SetOutPath "$INSTDIR"
  ; First, since it marks the folder as ours even if the installation is cut short.
  File "${BUNDLE}/pumpdiag.ico"
  File /r /x pumpdiag.ico "${BUNDLE}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  !insertmacro EditPath add

  ; The shortcut's working folder, so that nothing is saved among the program's files.
  SetOutPath "$PROFILE"
  CreateShortcut "$SMPROGRAMS\pumpdiag.lnk" ${START} "${START_ARGUMENTS}" "$INSTDIR\pumpdiag.ico"

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "pumpdiag"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\pumpdiag.ico"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
  ; A copy of the uninstaller, run from elsewhere, must not delete what it finds there.
  ${IfNot} ${FileExists} "$INSTDIR\pumpdiag.ico"
    Abort "pumpdiag is not installed in $INSTDIR."
  ${EndIf}
  !insertmacro WaitUntilClosed
  !insertmacro EditPath remove
  !insertmacro RemoveProgram
  Delete "$INSTDIR\pumpdiag.ico"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\pumpdiag.lnk"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
