//! Import and export declarations.

use hashbrown::{HashMap, HashSet};

use super::expression::In;
use super::statement::Place;
use super::{Parse, Parser};
use crate::ast::{Declaration, DeclarationKind, Element, Identifier, Pattern, StmtKind};
use crate::literal;
use crate::module::{ImportEntry, IndirectExport, LocalExport, ModuleEntries, ModuleRequest};
use crate::names::Name;
use crate::scope::BindingKind;
use crate::text::{Span, Text};
use crate::token::{Token, TokenKind as T};

const DEFAULT: Text = Text::Latin1(b"default");

#[derive(Default)]
pub(super) struct ModuleBuilder<'a> {
    entries: ModuleEntries<'a>,
    exported_names: HashSet<Text<'a>>,
    /// Exports of the module's own names, which may be declared later and may be imports.
    own_exports: Vec<(Text<'a>, Name, Span)>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn at_import_declaration(&self) -> bool {
        self.at(T::Import) && !matches!(self.lexer.peek().token.kind, T::OpenParen | T::Dot)
    }

    fn name_text(&self, name: Name) -> Text<'a> {
        literal::raw_text(self.arena, self.arena.alloc_str(self.shared.names.text(name)).as_bytes())
    }

    fn string(&mut self) -> Parse<Text<'a>> {
        let span = self.token().span();
        self.expect(T::String)?;
        self.string_value(span)
    }

    fn word_or_string(&mut self) -> Parse<Text<'a>> {
        if self.at(T::String) { self.string() } else { self.property_name().map(|name| self.name_text(name)) }
    }

    fn export_name(&mut self) -> Parse<Text<'a>> {
        let span = self.token().span();
        let name = self.word_or_string()?;
        if char::decode_utf16(name.units()).any(|character| character.is_err()) {
            return Err(self.error(span, "Invalid module export name: contains unpaired surrogate"));
        }
        Ok(name)
    }

    /// The specifier and attributes that end a declaration. Returns the request's index.
    fn request(&mut self, module: &mut ModuleBuilder<'a>) -> Parse<u32> {
        let span = self.token().span();
        let specifier = self.string()?;
        let (mut attributes, mut keys) = (self.list(), HashSet::new());
        if self.eat(T::With) {
            self.expect(T::OpenBrace)?;
            while !self.eat(T::CloseBrace) {
                let key_span = self.token().span();
                let key = self.word_or_string()?;
                if !keys.insert(key) {
                    return Err(self.error(key_span, &format!("Import attribute has duplicate key '{key}'")));
                }
                self.expect(T::Colon)?;
                attributes.push((key, self.string()?));
                self.separator(T::CloseBrace)?;
            }
        }
        self.semicolon()?;
        module.entries.requests.push(ModuleRequest { specifier, attributes: attributes.into_bump_slice(), span });
        Ok(module.entries.requests.len() as u32 - 1)
    }

    fn import_binding(&mut self, module: &mut ModuleBuilder<'a>, imported: Option<Text<'a>>, start: u32) -> Parse<()> {
        let local = self.binding_identifier(if imported.is_some() {
            BindingKind::Import
        } else {
            BindingKind::NamespaceImport
        })?;
        let request = module.entries.requests.len() as u32;
        module.entries.imports.push(ImportEntry { request, imported, local, span: self.span_from(start) });
        Ok(())
    }

    pub(super) fn import_declaration(&mut self, module: &mut ModuleBuilder<'a>) -> Parse<StmtKind<'a>> {
        self.advance();
        if !self.at(T::String) {
            let has_default = self.kind().is_word();
            if has_default {
                self.import_binding(module, Some(DEFAULT), self.start())?;
            }
            if !has_default || self.eat(T::Comma) {
                self.import_list(module)?;
            }
            self.expect_keyword(Name::FROM)?;
        }
        self.request(module)?;
        Ok(StmtKind::Empty)
    }

    fn import_list(&mut self, module: &mut ModuleBuilder<'a>) -> Parse<()> {
        let start = self.start();
        if self.eat(T::Star) {
            self.expect_keyword(Name::AS)?;
            return self.import_binding(module, None, start);
        }
        self.expect(T::OpenBrace)?;
        while !self.eat(T::CloseBrace) {
            let word = *self.token();
            let imported = self.export_name()?;
            if !self.eat_keyword(Name::AS) {
                self.reread_key(word)?;
            }
            self.import_binding(module, Some(imported), word.start)?;
            self.separator(T::CloseBrace)?;
        }
        Ok(())
    }

    fn claim_export(&mut self, module: &mut ModuleBuilder<'a>, name: Text<'a>, span: Span) -> Parse<()> {
        if module.exported_names.insert(name) {
            Ok(())
        } else {
            Err(self.error(span, &format!("Duplicate export of '{name}'")))
        }
    }

    fn export_own(&mut self, module: &mut ModuleBuilder<'a>, exported: Text<'a>, local: Name, span: Span) -> Parse<()> {
        module.own_exports.push((exported, local, span));
        self.claim_export(module, exported, span)
    }

    fn export_indirect(&mut self, module: &mut ModuleBuilder<'a>, export: IndirectExport<'a>) -> Parse<()> {
        module.entries.indirect_exports.push(export);
        self.claim_export(module, export.exported, export.span)
    }

    pub(super) fn export_declaration(&mut self, module: &mut ModuleBuilder<'a>) -> Parse<StmtKind<'a>> {
        self.advance();
        let span = self.token().span();
        match self.kind() {
            T::Default => return self.export_default(module),
            T::OpenBrace => self.export_list(module)?,
            T::Star => {
                self.advance();
                let exported = if self.eat_keyword(Name::AS) { Some(self.export_name()?) } else { None };
                self.expect_keyword(Name::FROM)?;
                let request = self.request(module)?;
                match exported {
                    Some(exported) => {
                        self.export_indirect(module, IndirectExport { exported, request, imported: None, span })?
                    }
                    None => module.entries.star_exports.push(request),
                }
            }
            _ => return self.export_declared(module),
        }
        Ok(StmtKind::Empty)
    }

    fn export_declared(&mut self, module: &mut ModuleBuilder<'a>) -> Parse<StmtKind<'a>> {
        let declares_variables = matches!(
            self.declaration_kind(),
            Some(DeclarationKind::Var | DeclarationKind::Let | DeclarationKind::Const)
        );
        if !declares_variables && !matches!(self.kind(), T::Function | T::Class) && !self.at_async_function() {
            return Err(self.unexpected());
        }
        let statement = self.statement(Place::List)?;
        let mut export = |parser: &mut Self, Identifier { name, start, .. }| {
            let span = Span { start, end: start + parser.shared.names.text(name).len() as u32 };
            parser.export_own(module, parser.name_text(name), name, span)
        };
        match statement.kind {
            StmtKind::Declaration(declaration) => {
                for &declarator in declaration.declarators {
                    self.walk_pattern(declarator, &mut |parser, part| match part {
                        super::pattern::Part::Identifier(identifier) => export(parser, identifier),
                        _ => Ok(()),
                    })?;
                }
            }
            kind => export(self, declared_name(kind))?,
        }
        Ok(statement.kind)
    }

    fn export_default(&mut self, module: &mut ModuleBuilder<'a>) -> Parse<StmtKind<'a>> {
        let span = self.token().span();
        self.advance();
        if self.at(T::Class) || self.at(T::Function) || self.at_async_function() {
            let kind = if self.at(T::Class) { self.class_declaration(true)? } else { self.function_declaration(true)? };
            self.export_own(module, DEFAULT, declared_name(kind).name, span)?;
            return Ok(kind);
        }
        self.export_own(module, DEFAULT, Name::DEFAULT_EXPORT, span)?;
        let initializer = Some(self.assignment(In::Allowed)?);
        let target =
            Pattern::Identifier(self.declare_initialized(Name::DEFAULT_EXPORT, span.start, BindingKind::Const)?);
        self.semicolon()?;
        Ok(StmtKind::Declaration(Declaration {
            kind: DeclarationKind::Const,
            declarators: self.arena.alloc([Element { target, initializer }]),
        }))
    }

    fn export_list(&mut self, module: &mut ModuleBuilder<'a>) -> Parse<()> {
        self.advance();
        let mut items: Vec<(Token, Text, Text)> = Vec::new();
        while !self.eat(T::CloseBrace) {
            let token = *self.token();
            let local = self.export_name()?;
            items.push((token, local, if self.eat_keyword(Name::AS) { self.export_name()? } else { local }));
            self.separator(T::CloseBrace)?;
        }
        let request =
            if self.eat_keyword(Name::FROM) { Some(self.request(module)?) } else { self.semicolon().map(|()| None)? };
        for (token, local, exported) in items {
            let span = token.span();
            match (request, token.kind) {
                (Some(request), _) => {
                    self.export_indirect(module, IndirectExport { exported, request, imported: Some(local), span })?
                }
                (None, T::Identifier) => {
                    let name = self.name_of(token);
                    self.export_own(module, exported, name, span)?;
                }
                (None, T::String) => return Err(self.error(span, "Invalid module export name without 'from' clause")),
                (None, _) => return Err(self.error(span, "Unexpected reserved word")),
            }
        }
        Ok(())
    }

    /// Sorts the exports of the module's own names, now that all are declared.
    pub(super) fn end_module(&mut self, module: ModuleBuilder<'a>) -> Parse<ModuleEntries<'a>> {
        let mut entries = module.entries;
        let imports: HashMap<_, _> = entries.imports.iter().map(|import| (import.local.name, import)).collect();
        for (exported, name, span) in module.own_exports {
            if let Some(&&ImportEntry { request, imported, .. }) = imports.get(&name) {
                entries.indirect_exports.push(IndirectExport { exported, request, imported, span });
                continue;
            }
            let reference = self.shared.binder.export(name, span.start);
            let reference =
                reference.ok_or_else(|| self.error_about(name, span.start, "Export '%' is not defined in module"))?;
            entries
                .local_exports
                .push(LocalExport { exported, local: Identifier { name, reference, start: span.start } });
        }
        drop(imports);
        Ok(entries)
    }
}

fn declared_name(declaration: StmtKind) -> Identifier {
    match declaration {
        StmtKind::Function(function) => function.name,
        StmtKind::Class { name, .. } => name,
        _ => unreachable!("the caller saw `function` or `class`"),
    }
}
