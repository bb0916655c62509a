//! Copy propagation, dead code elimination and load sinking. The tracer has already folded
//! constants and eliminated common subexpressions.

use super::{Group, Id, Kind, Node, Op, Program, Role, Statement, walk};

/// A smaller input is loaded where it was declared, so that a thread has all such loads in flight at once.
const LARGEST_EARLY_LOAD: usize = 16;

pub fn simplify(program: &mut Program) {
    forward_copies(program);
    let is_live = liveness(program);
    drop_dead(&mut program.body, &is_live);
    sink_loads(program);
}

/// Replaces each use of a copy, or of a loop variable that never changes, by its source.
fn forward_copies(program: &mut Program) {
    let mut source: Vec<Id> = Vec::with_capacity(program.nodes.len());
    for (id, node) in (0..).zip(&program.nodes) {
        source.push(match node.kind {
            Kind::Op(Op::Copy, [from, ..]) => source[from as usize],
            Kind::Phi {
                first,
                next,
                active,
            } if next == id && active != id => source[first as usize],
            _ => id,
        });
    }
    let forward = |id: &mut Id| *id = source[*id as usize];
    for node in &mut program.nodes {
        match &mut node.kind {
            Kind::Op(_, args) => args.iter_mut().for_each(forward),
            Kind::Load { index, .. } => index.iter_mut().for_each(forward),
            Kind::Phi { first, next, .. } => [first, next].into_iter().for_each(forward),
            Kind::Constant(_) | Kind::Problem => {}
        }
    }
    forward_accesses(&mut program.body, &forward);
}

fn forward_accesses(body: &mut [Statement], forward: &impl Fn(&mut Id)) {
    for statement in body {
        match statement {
            Statement::Compute(_) => {}
            Statement::Load(member, _) => member.index.iter_mut().for_each(forward),
            Statement::Store(store) => {
                let inputs = store.values.iter_mut().chain(&mut store.mask);
                inputs.chain(&mut store.member.index).for_each(forward);
            }
            Statement::Loop(inner) => forward_accesses(&mut inner.body, forward),
        }
    }
}

/// Which nodes some store depends on.
fn liveness(program: &Program) -> Vec<bool> {
    /// Collects the nodes that stores read, and returns whether `body` has a store.
    fn find_roots(body: &[Statement], nodes: &[Node], roots: &mut Vec<Id>) -> bool {
        let mut has_stores = false;
        for statement in body {
            match statement {
                Statement::Store(_) => statement.for_each_input(nodes, |id| roots.push(id)),
                Statement::Loop(inner) if find_roots(&inner.body, nodes, roots) => {
                    roots.push(inner.active);
                }
                _ => continue,
            }
            has_stores = true;
        }
        has_stores
    }

    let (mut is_live, mut pending) = (vec![false; program.nodes.len()], Vec::new());
    find_roots(&program.body, &program.nodes, &mut pending);
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id as usize], true) {
            pending.extend(program.node(id).kind.inputs());
        }
    }
    is_live
}

fn drop_dead(body: &mut Vec<Statement>, is_live: &[bool]) {
    let prune = |group: &mut Group| {
        group.nodes.retain(|&id| is_live[id as usize]);
        !group.nodes.is_empty()
    };
    body.retain_mut(|statement| match statement {
        Statement::Compute(group) | Statement::Load(_, group) => prune(group),
        Statement::Store(store) => !store.values.is_empty(),
        Statement::Loop(inner) => {
            inner.state.retain_mut(prune);
            drop_dead(&mut inner.body, is_live);
            is_live[inner.active as usize]
        }
    });
}

/// Closures declare their inputs first. Loading a large one just before its first use frees the registers
/// or the cache until then. A store to the same operand counts as a use.
fn sink_loads(program: &mut Program) {
    let mut waiting: Vec<Option<Statement>> = vec![None; program.operands.len()];
    let mut operand_of: Vec<Option<u8>> = vec![None; program.nodes.len()];
    let mut sunk = Vec::with_capacity(program.body.len());
    for statement in std::mem::take(&mut program.body) {
        if let Statement::Load(member, group) = &statement
            && program.operands[member.operand].role == Role::Plain
            && group.nodes.len() > LARGEST_EARLY_LOAD
        {
            let operand = member.operand;
            for &id in &group.nodes {
                operand_of[id as usize] = Some(operand as u8);
            }
            waiting[operand] = Some(statement);
            continue;
        }
        walk(std::slice::from_ref(&statement), &mut |part| {
            part.for_each_input(&program.nodes, |id| {
                let operand = operand_of[id as usize];
                sunk.extend(operand.and_then(|operand| waiting[usize::from(operand)].take()));
            });
            if let Statement::Store(store) = part {
                sunk.extend(waiting[store.member.operand].take());
            }
        });
        sunk.push(statement);
    }
    program.body = sunk;
}
